// What a run that stopped asked the user, and what the next request answered.
/** @import { Exchange, RecordedRequest } from './api.js' */
/** @import { Landmarks } from './landmarks.js' */
import { latest } from './chat.js';
import { text } from './dom.js';
import { eventLink } from './finding.js';
import { asText, itemsOf, membersOf, parsed, written } from './json.js';
import { longText } from './long-text.js';

/** @param {Exchange} exchange @param {Landmarks['interrupt']} interrupt */
export function questionLine(exchange, interrupt) {
  const opening = 'The run stopped to wait for the user';
  if (!interrupt) return text('li.unfinished', `${opening}.`);
  const key = `q${exchange.id}`;
  return text(
    'li.unfinished',
    `${opening} at `,
    eventLink(exchange, interrupt.index),
    ':',
    latest(interrupt.questions, key, 'question', (words, i) => {
      return longText('blockquote', `${key}-${i}`, words);
    }),
  );
}

/** @param {Exchange} exchange @param {RecordedRequest | undefined} http */
export function answersView({ id }, http) {
  const body = membersOf(parsed(http?.request.body));
  // CopilotKit's single route wraps the run's input.
  const answers = itemsOf(body.resume ?? membersOf(body.body).resume).map(membersOf);
  const key = `r${id}`;
  const quotes = latest(answers, key, 'answer', ({ status, payload }, i) => {
    return longText('blockquote', `${key}-${i}`, `${asText(status)} ${written(payload)}`.trim());
  });
  const line = text('li.unfinished', 'The request answers an interrupt:', quotes);
  return answers.length > 0 && text('ul.story.answers', line);
}
