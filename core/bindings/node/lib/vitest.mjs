import { expect } from 'vitest';
import { toBeValidAGUI } from './index.cjs';

expect.extend({ toBeValidAGUI });

export { toBeValidAGUI };
