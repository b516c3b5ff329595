// Starts Learning Locker's statement service on loopback only, with no database.
const net = require("net");
const dist = "@learninglocker/xapi-statements/dist";

const listen = net.Server.prototype.listen;
net.Server.prototype.listen = function (port, ...rest) {
  return listen.call(this, Number(port), "127.0.0.1", rest.find((argument) => typeof argument === "function"));
};

// Even with the in-memory store, it would dial a local MongoDB.
require(`${dist}/repo/utils/connectToMongoDb`).default = () => () => new Promise(() => {});

// Paging needs row ids that rise, as MongoDB's do. The in-memory store's wrap around every seven minutes.
const storing = require.resolve(`${dist}/repo/modelsRepo/createStatements/memory`);
let rows = 0;
require(require.resolve("uuid", { paths: [storing] })).v1 = () => String(++rows).padStart(24, "0");

// A signal empties the store far more quickly than a restart.
const build = require(storing).default;
require(storing).default = (config) => {
  process.on("SIGUSR2", () => Object.assign(config.state, { fullActivities: [], statements: [] }));
  return build(config);
};

require(`${dist}/server`);
