// Reads a JSON list of statements, and prints a JSON list of the validator's warnings.
const validate = require("@learninglocker/xapi-validation").default;

const statements = JSON.parse(require("fs").readFileSync(0, "utf8"));
const warningsOf = (statement, index) => {
  try {
    return validate(statement).map((warning) => `${index}: ${warning.constructor.name} at ${warning.path.join(".")}`);
  } catch (error) {
    return [`${index}: ${JSON.stringify(error.warnings ?? String(error))}`];
  }
};
console.log(JSON.stringify(statements.flatMap(warningsOf)));
