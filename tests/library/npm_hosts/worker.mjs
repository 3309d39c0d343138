import { check } from './app.mjs';

export default {
  async test(_controller, { AGENT }) {
    console.log(JSON.stringify(await check(`${AGENT}/moved`)));
  },
};
