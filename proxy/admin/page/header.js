// The bar at the top, and the banner for what is wrong with the proxy or its history.
import { addressWith, only, without } from './address.js';
import { byId, patch, say, within } from './dom.js';
import { countChips } from './parts.js';
import { state } from './state.js';
import { sum, totalsByRule } from './totals.js';
import { counted, dayAndClock, number } from './words.js';

const LINK_WORDS = {
  connecting: 'Connecting',
  live: 'Live',
  off: 'Off',
  unreachable: 'Unreachable',
  locked: 'Locked',
};

function trouble() {
  const { link, answeredAt, history } = state;
  if (link === 'locked') return 'The proxy asks for its token. Reload the page to enter it.';
  if (link === 'unreachable') {
    const since = answeredAt ? ` This is how things stood on ${dayAndClock(answeredAt)}.` : '';
    return `The proxy does not answer.${since} Trying again every second.`;
  }
  const sentences = [
    history?.fault && `History is being lost. ${history.fault}`,
    history?.lost &&
      `The history has lost ${counted(history.lost, 'exchange')} since the proxy started.`,
  ];
  return sentences.filter(Boolean).join(' ');
}

/** @param {string} view */
export function renderHeader(view) {
  const isPaused = state.isPaused && state.link === 'live';
  const counts = sum(totalsByRule(state.totals?.routes ?? []).filter((each) => !each.isOnAgent));
  document.body.dataset.link = isPaused ? 'paused' : state.link;
  document.title = `${counts.errors ? `(${number(counts.errors)}) ` : ''}agui-proxy`;
  say('status', isPaused ? 'Paused' : LINK_WORDS[state.link]);
  say('pause', state.isPaused ? 'Resume' : 'Pause');
  say('banner', trouble());
  patch(
    byId('tally'),
    // Nearly every exchange has a note on the agent, so that filter would hide none.
    countChips(counts, (severity) => only(severity === 'info' ? { view: 'rules' } : { severity })),
  );
  for (const tab of within('tabs', 'a')) {
    const target = tab.dataset.view ?? '';
    // From an exchange, its own tab leads to the list.
    const changes = target || view ? { view: target } : without(['exchange', 'tab']);
    tab.setAttribute('href', `#${addressWith(changes)}`);
    tab.setAttribute('aria-current', String(target === view));
  }
}
