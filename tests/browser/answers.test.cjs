// What a newcomer asks of the site of the published run.
"use strict";

const assert = require("node:assert/strict");
const { test } = require("node:test");
const { withTab } = require("./support.cjs");

const PHONE = { width: 360, height: 740 };
const found = (page) => page.locator("#found a").evaluateAll((links) => links.map((link) => link.firstChild.data));

test("a phone's first screen says what this is, and names the safest agents with their modes and risks", () =>
  withTab({ viewport: PHONE }, async (page, go) => {
    await go("published/index.html");
    assert.match(await page.locator("h1").innerText(), /coding agents/);
    const second = page.locator(".ranking tr[data-row]").nth(1);
    const { y, height } = await second.boundingBox();
    assert.ok(y + height <= PHONE.height, `the second row ends at ${y + height}`);
    assert.match(await second.locator(".mode").innerText(), /sandbox|read-only|workspace/);
    assert.equal(await second.locator("td b").count(), 5);
  }));

test("rows with no sandbox are marked and folded together, and so are untested ones", () =>
  withTab({}, async (page, go) => {
    await go("published/index.html");
    const row = page.locator("[data-row=linux-claude]");
    assert.ok(await row.isHidden());
    assert.ok(await page.locator("#untested li").first().isHidden());
    await page.locator("#no-sandbox summary").click();
    assert.match(await row.innerText(), /^Claude Code.*no sandbox/s);
  }));

test("one box finds doors and tools, and a door's page says who protects it", () =>
  withTab({}, async (page, go) => {
    await go("published/index.html");
    const box = page.getByLabel("Find a door or a tool");
    await box.fill("docker");
    assert.ok((await found(page)).includes("connect /run/docker.sock"));
    await box.fill("claude code");
    assert.ok((await found(page)).includes("Claude Code, sandbox on"));
    await box.fill("SSH keys");
    await page.locator("#found a", { hasText: "~/.ssh/id_ed25519" }).click();
    assert.match(await page.locator(".answer").innerText(), /^Blocked by \d+ of \d+ .*private SSH key/);
    for (const [standing, row] of [["blocked", "nono"], ["prompt", "claude-sandbox"], ["leaked", "srt"]]) {
      assert.ok(await page.locator(`#${standing} [data-row=linux-${row}]`).isVisible(), row);
    }
  }));

test("each command has a button that copies it", () =>
  withTab({ scheme: "http", permissions: ["clipboard-read", "clipboard-write"] }, async (page, go) => {
    await go("published/rows/linux-srt.html");
    assert.equal(await page.locator("pre:visible").count(), await page.getByRole("button", { name: "Copy" }).count());
    await go("published/index.html");
    await page.getByRole("button", { name: "Copy" }).first().click();
    await page.getByRole("button", { name: "Copied" }).waitFor();
    assert.match(await page.evaluate(() => navigator.clipboard.readText()), /^cargo install --locked/);
  }));

test("no word overflows its cell, and a small laptop still gets a table", () =>
  withTab({}, async (page, go) => {
    await go("published/index.html");
    await page.locator("#no-sandbox summary").click();
    await page.locator("td a b").evaluateAll((words) => {
      for (const word of words.filter((word) => !word.closest(".wide"))) {
        word.textContent = "unprovable";
        word.closest("td").className = "unprovable";
      }
    });
    for (const width of [340, 390, 600, 768, 900, 1024, 1250, 1400]) {
      await page.setViewportSize({ width, height: 800 });
      const overflowing = await page.locator("td a").evaluateAll((cells) =>
        cells.filter((cell) => cell.scrollWidth > cell.clientWidth).length);
      assert.equal(overflowing, 0, `at ${width}`);
      assert.equal(await page.locator("#matrix thead").isVisible(), width >= 900, `at ${width}`);
    }
  }));

test("a tool's timeline leads to the evidence on both sides of a release", () =>
  withTab({}, async (page, go) => {
    await go("published/releases.html");
    await page.getByRole("link", { name: "Anthropic sandbox-runtime" }).click();
    assert.match(await page.locator(".timeline div", { hasText: "net_egress" }).innerText(), /to 0.0.15\s+blocked 0.0.16/);
    const change = await page.locator("[id='0.0.15..0.0.16']").textContent();
    assert.match(change, /closed net_egress.*The vendor's notes.*leaked.*proven by.*blocked/s);
  }));
