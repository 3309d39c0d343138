// What a generated agent must remember to stay valid, and how its concurrent tasks take turns.
// A task is a generator that yields its events, or undefined while it has to wait.

const LEAVES_LANES_OPEN = /^(RAW|ACTIVITY_.*|REASONING_ENCRYPTED_VALUE|SUBAGENT_STARTED|.*_CHUNK)$/;
const CLOSES_EVERY_LANE = /^(RUN_.*|MESSAGES_SNAPSHOT)$/;

/** The owner of what no subagent owns. */
export const PARENT = undefined;

export const tag = (owner) => (owner === PARENT ? {} : { subagentRunId: owner });

export class World {
  /** Each owner's open chunk item: its event `type`, and `busy` while more of it is to come. */
  chunkStreams = new Map();
  /** The calls of this run that the frontend is to answer. */
  pendingCallIds = [];
  #idsUsed = 0;

  constructor(random) {
    this.random = random;
    this.state = {};
    /** Every message so far, activities included, as a snapshot would state it. */
    this.transcript = [];
  }

  newId(kind) {
    return `${kind}-${++this.#idsUsed}`;
  }

  record(message) {
    this.transcript.push(message);
    return message;
  }

  isBusy(owner) {
    return this.chunkStreams.get(owner)?.busy ?? false;
  }

  /** Waits until an event of these owners would cut no chunk item short. */
  *turnOf(...owners) {
    while (owners.some((owner) => this.isBusy(owner))) {
      yield undefined;
    }
  }

  *turnOfAll() {
    while ([...this.chunkStreams.values()].some((stream) => stream.busy)) {
      yield undefined;
    }
  }

  /** Sends an event of `owner` at its next turn. */
  *send(owner, event) {
    yield* this.turnOf(owner);
    yield { ...event, ...tag(owner) };
  }

  /** Sends an event that continues an explicit item, and so may leave out the tag. */
  *continueItem(owner, event) {
    yield* this.send(this.random.chance(0.25) ? PARENT : owner, event);
  }

  *interleave(tasks) {
    const running = [...tasks];
    while (running.length > 0) {
      const index = this.random.index(running);
      const { done, value } = running[index].next();
      if (done) {
        running.splice(index, 1);
      } else {
        yield value;
      }
    }
  }

  /** Called with each event as it goes out. */
  closeLanes({ type, subagentRunId }) {
    if (CLOSES_EVERY_LANE.test(type)) {
      this.chunkStreams.clear();
    } else if (!LEAVES_LANES_OPEN.test(type)) {
      this.chunkStreams.delete(subagentRunId);
    }
  }

  /** Whether a chunk with neither id nor tag would reach `owner`'s stream. */
  isDefaultLane(owner) {
    const { type } = this.chunkStreams.get(owner);
    return (
      owner === PARENT ||
      [...this.chunkStreams].every(([other, stream]) => other === owner || stream.type !== type)
    );
  }
}
