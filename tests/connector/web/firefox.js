// Reads a deck in Firefox, and prints what it saw as JSON. Arguments: Firefox, a sign-in link, a proxy's port.

const puppeteer = require("puppeteer-core");

const [executablePath, link, port] = process.argv.slice(2);
// Whatever Firefox wants from outside this machine goes to the test's proxy, which refuses it.
const extraPrefsFirefox = {
  "network.proxy.type": 1,
  "network.proxy.http": "127.0.0.1",
  "network.proxy.http_port": Number(port),
  "network.proxy.ssl": "127.0.0.1",
  "network.proxy.ssl_port": Number(port),
  "network.proxy.allow_bypass": false,
  "network.proxy.failover_direct": false,
  "network.dns.forceResolve": "127.0.0.1",
  "network.trr.mode": 5,
};

async function read(page) {
  const seen = { errors: [] };
  page.on("pageerror", (error) => seen.errors.push(String(error)));
  const width = () => page.$eval(".slide", (slide) => slide.offsetWidth);
  const slide = (number) => page.waitForSelector(`.slide[aria-label^="Slide ${number} "]`);
  const follow = (selector) => Promise.all([page.waitForNavigation(), page.click(selector)]);

  await page.goto(link);
  await follow("a[href$='/decks']");
  await follow(".shelf a[href$='/2']");
  await slide(1);
  await page.keyboard.press("ArrowRight");
  await slide(2);
  seen.picture = await page.$eval(".slide img", (image) => image.naturalWidth);
  seen.height = await page.$eval(".slide", (one) => one.offsetHeight);
  await page.click(".text-layer span", { count: 2 });
  seen.selected = await page.evaluate(() => getSelection().toString().trim());
  const fitted = await width();
  await page.click("[data-action=zoom_in]");
  seen.zoom = (await width()) / fitted;

  await page.keyboard.press("t");
  await page.waitForSelector("[data-page='3'] img");
  await page.click("[data-page='3']");
  await slide(3);

  await page.click("[data-action=search]");
  await page.keyboard.type("factorial");
  await page.waitForSelector("#search a");
  await follow("#search a");
  seen.code = await (await page.waitForSelector(".slide pre")).evaluate((code) => code.innerText);
  await page.click("[data-action=menu]");
  await follow("form[action$=leave] button");
  seen.last = await page.$eval("h1", (heading) => heading.textContent);
  return seen;
}

(async () => {
  const browser = await puppeteer.launch({
    browser: "firefox", executablePath, extraPrefsFirefox, acceptInsecureCerts: true, timeout: 120_000,
    defaultViewport: { width: 830, height: 560 },
  });
  try {
    const page = await browser.newPage();
    page.setDefaultTimeout(60_000);
    console.log(JSON.stringify(await read(page)));
  } finally {
    await browser.close();
  }
})();
