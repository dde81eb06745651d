// One browser and one loopback server for a test file. `site_browser.rs` builds the sites, names their
// folder in SITES, and runs these tests in the lab.
"use strict";

const assert = require("node:assert/strict");
const fs = require("node:fs");
const http = require("node:http");
const path = require("node:path");
const { after, before } = require("node:test");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

const SUB_PATH = "/some/sub/path/";
const TYPES = { ".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml" };
const sites = process.env.SITES;
const roots = { file: `${pathToFileURL(sites)}/`, http: "" };
let browser;

const server = http.createServer((request, response) => {
  const { pathname } = new URL(request.url, roots.http);
  const file = path.join(sites, pathname.slice(SUB_PATH.length));
  if (!pathname.startsWith(SUB_PATH) || !fs.existsSync(file)) return response.writeHead(404).end();
  response.writeHead(200, { "content-type": TYPES[path.extname(file)] ?? "text/plain" }).end(fs.readFileSync(file));
});

before(async () => {
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  roots.http = `http://127.0.0.1:${server.address().port}${SUB_PATH}`;
  browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
});

after(async () => {
  await browser.close();
  server.close();
});

/** Hands `act` a tab, then fails on any console message, error, or request that left the site. */
async function withTab({ scheme = "file", ...options }, act) {
  const page = await browser.newPage({ viewport: { width: 1360, height: 900 }, ...options });
  page.setDefaultTimeout(30_000);
  const problems = [];
  page.on("console", (message) => problems.push(message.text()));
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("request", (request) => request.url().startsWith(roots[scheme]) || problems.push(request.url()));
  page.on("response", (response) => response.status() < 400 || problems.push(`missing: ${response.url()}`));
  await act(page, (address) => page.goto(roots[scheme] + address));
  await page.close();
  assert.deepEqual(problems, []);
}

/** The files of one site with this ending, as addresses. */
function filesOf(site, ending) {
  const names = fs.readdirSync(path.join(sites, site), { recursive: true }).filter((name) => name.endsWith(ending));
  assert.ok(names.length > 0, `${site} has no ${ending} file`);
  return names.map((name) => `${site}/${name}`);
}

const read = (address) => fs.readFileSync(path.join(sites, address), "utf8");

module.exports = { filesOf, read, roots, withTab };
