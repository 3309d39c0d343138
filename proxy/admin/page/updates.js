// Keeps the state up to date. The totals, the list and the pane do not wait for each other.
/** @import { Rules, Totals } from './api.js' */
/** @import { Answer } from './ask.js' */
import { ask, NoAnswer, TokenNeeded } from './ask.js';
import { currentFound, loadListing } from './listing.js';
import { loadPane } from './reading.js';
import { state } from './state.js';

const POLL_MS = 1000;

async function loadTotals() {
  /** @type {Answer<Totals>} */
  const { body, status } = await ask('totals');
  if (state.link !== 'live') {
    // After an outage it may be another release that answers, with another history.
    state.rules = /** @type {Answer<Rules>} */ (await ask('rules')).body ?? {};
    if (state.link === 'unreachable' && state.found) state.found.steps = 0;
  }
  state.link = status === 404 ? 'off' : 'live';
  state.answeredAt = Date.now();
  state.totals = body ?? state.totals;
  state.totals?.routes.sort((a, b) => a.route.localeCompare(b.route));
}

/** Calls made while it runs are served by one more run.
 * @param {() => Promise<void>} load @param {() => void} onEnd */
function oneAtATime(load, onEnd) {
  let isRunning = false;
  let isWanted = false;
  return async () => {
    isWanted = true;
    while (isWanted && !isRunning) {
      [isRunning, isWanted] = [true, false];
      await load().catch((error) => {
        if (!(error instanceof NoAnswer)) reportError(error);
        else state.link = error instanceof TokenNeeded ? 'locked' : 'unreachable';
      });
      isRunning = false;
      onEnd();
    }
  };
}

/** @param {() => void} onNews @returns {() => void} what to call when the address has changed */
export function startUpdates(onNews) {
  const updateTotals = oneAtATime(loadTotals, onNews);
  const updatePane = oneAtATime(() => loadPane(onNews), onNews);
  const updateList = oneAtATime(
    () => loadListing(onNews),
    () => {
      onNews();
      updatePane();
    },
  );
  function poll() {
    // Each further request would have the browser ask for the token again.
    if (state.isPaused || state.link === 'locked') return;
    updateTotals();
    updateList();
  }
  poll();
  setInterval(poll, POLL_MS);
  return () => {
    if (!currentFound()) updateList();
    updatePane();
  };
}
