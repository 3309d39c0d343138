// Debian's browsers, kept off the network, and a reader who uses the page in one of them.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium, firefox } from 'playwright-core';

/** Far from UTC, and not by whole hours, so that a time in the wrong zone finds nothing. */
export const ZONE = 'Asia/Kolkata';
export const WIDE = { width: 1000, height: 640 };

function onPath(...names) {
  const folders = process.env.PATH.split(delimiter);
  const paths = names.flatMap((name) => folders.map((folder) => join(folder, name)));
  const path = paths.find(existsSync);
  assert.ok(path, `${names[0]} is not on PATH; scripts/setup test installs it`);
  return path;
}

export const LAUNCHERS = {
  Chromium: () =>
    chromium.launch({
      executablePath: onPath('chromium'),
      args: [
        '--disable-gpu',
        '--disable-quic',
        '--disable-background-networking',
        '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
      ],
    }),
  // This channel drives an unpatched Firefox, by WebDriver BiDi.
  Firefox: () =>
    firefox.launch({
      channel: 'moz-firefox',
      executablePath: onPath('firefox-esr', 'firefox'),
      firefoxUserPrefs: {
        // Without these, Firefox spends time on its own windows.
        'browser.newtabpage.enabled': false,
        'places.history.enabled': false,
        'ui.prefersReducedMotion': 1,
        // The panel would take the focus from the page.
        'browser.download.alwaysOpenPanel': false,
        'datareporting.healthreport.uploadEnabled': false,
        'datareporting.policy.dataSubmissionEnabled': false,
        'network.captive-portal-service.enabled': false,
        'network.connectivity-service.enabled': false,
        'network.dns.disabled': true,
        'toolkit.telemetry.enabled': false,
      },
    }),
};

/** Playwright's page, with the few things that every test does. */
export async function openPage(browser, options = {}) {
  const page = await browser.newPage({ viewport: WIDE, timezoneId: ZONE, ...options });
  const complaints = [];
  page.on('pageerror', (error) => complaints.push(error.message));
  page.on('console', (message) => {
    // Chromium also logs each refusal and outage, which the page handles.
    const isHandled = message.text().startsWith('Failed to load resource');
    if (message.type() === 'error' && !isHandled) complaints.push(message.text());
  });
  const find = (selector, hasText) => page.locator(selector, { hasText }).first();
  const settled = (selector) =>
    page.locator(`${selector}[aria-busy=false]`).waitFor({ state: 'attached' });

  return Object.assign(page, {
    complaints,
    find,
    see: (selector, hasText) => find(selector, hasText).waitFor(),
    seeNo: (selector, hasText) => find(selector, hasText).waitFor({ state: 'hidden' }),
    texts: (selector) => page.locator(selector).allTextContents(),
    // Over BiDi, goBack() waits in vain for a load when only the fragment changes.
    go: (steps) =>
      page.evaluate(`new Promise((done) => {
      addEventListener('hashchange', () => done(), { once: true });
      history.go(${steps});
    })`),

    async visit(proxy, fragment = '') {
      await page.mouse.move(0, 0);
      if (page.url().startsWith(`${proxy.adminUrl}/`)) await page.goto('about:blank');
      await page.goto(`${proxy.adminUrl}/#${fragment}`);
    },

    /** The listed paths or other parts of rows, once the list answers the address. */
    async rows(part = '.name') {
      await settled('#list');
      return page.texts(`.row ${part}`);
    },

    /** Whatever reaches past the right edge of the window, even if it can be scrolled to. */
    cutOff: () =>
      page.evaluate(`[...document.querySelectorAll('body, body *')]
      .filter((each) => each.checkVisibility({ visibilityProperty: true }))
      .filter((each) => each.getBoundingClientRect().right > innerWidth + 1 ||
        (each.matches('main > *, .scrolls, .words, pre') &&
          each.scrollWidth > each.clientWidth + 1))
      .map((each) => each.outerHTML.slice(0, 80))`),

    async enter(name, words) {
      await page.fill(`[name=${name}]`, words);
      await page.keyboard.press('Enter');
    },

    // Over BiDi, fill() adds to a number's digits.
    async goToEvent(index) {
      await page.press('[type=number]', 'Control+a');
      await page.keyboard.type(`${index}\n`);
    },
  });
}
