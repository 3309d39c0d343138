// One finding, and the links that lead to events.
/** @import { Exchange, Finding, Rule } from './api.js' */
import { chosenInteger, only } from './address.js';
import { el, text } from './dom.js';
import { link, prose, specLink } from './parts.js';
import { snapshotOf } from './reading.js';
import { ruleOf } from './state.js';
import { tone } from './verdict.js';

/** Unless it is recorded, this leads to the event's place on the timeline.
 * @param {Exchange} exchange @param {number} index */
export function eventLink({ id, recorded }, index, label = `event ${index}`) {
  return link('', { exchange: id, tab: recorded ? 'events' : '', event: index }, label);
}

/** @param {Exchange} exchange @param {string} message */
function withEventLinks(exchange, message) {
  return message.split(/\b(event \d{1,9})\b/).map((part, i) => {
    const index = i % 2 ? Number(part.slice('event '.length)) : Infinity;
    return index < exchange.events ? eventLink(exchange, index, part) : part;
  });
}

/** @param {Rule} rule */
function explanation({ requirement, symptom, fix }) {
  const rows = Object.entries({ Rule: requirement, Effect: symptom, Fix: fix });
  return text(
    'dl.explanation',
    rows.flatMap(([name, value]) => (value ? [text('dt', name), text('dd', prose(value))] : [])),
  );
}

/** @param {Exchange} exchange @param {Finding} finding */
function findingFacts(exchange, finding) {
  const { eventIndex, eventType, pointer, relatedEventIndex: related } = finding;
  const snapshot = exchange.recorded && snapshotOf(exchange, finding);
  const comparison = { exchange: exchange.id, tab: '', event: snapshot ?? '' };
  return text(
    'p.facts',
    eventIndex >= 0 &&
      text('span', eventLink(exchange, eventIndex), ' ', text('span.mono', eventType)),
    !!pointer && text('span', 'at ', text('span.mono', pointer)),
    related !== undefined && text('span', eventLink(exchange, related, `see event ${related}`)),
    snapshot !== undefined && text('span', link('', comparison, 'before and after')),
    text('span', `blames the ${finding.blames}`),
    finding.breaksClient && text('strong', 'breaks the official client'),
  );
}

/** @param {Exchange} exchange @param {Finding} finding one of its `findings` */
export function findingCard(exchange, finding, isExplained = false) {
  const rule = ruleOf(finding.rule);
  const shade = tone(finding);
  const place = exchange.findings.indexOf(finding);
  return el(
    `article.finding.${shade}`,
    {
      tabindex: -1,
      'data-key': `finding ${place}`,
      'data-aim': place === chosenInteger('finding'),
    },
    text(
      'h3',
      text(`span.chip.${shade}`, shade),
      finding.symptom && shade !== 'symptom' && text('span.chip.symptom', 'symptom'),
      link('.mono', only({ rule: finding.rule }), finding.rule),
      text('span', prose(rule.title)),
      specLink(finding.specUrl),
    ),
    text('p', withEventLinks(exchange, finding.message)),
    findingFacts(exchange, finding),
    el('details', { open: isExplained }, text('summary', 'Why it matters'), explanation(rule)),
  );
}
