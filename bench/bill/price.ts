import { createHash } from 'node:crypto';

/** Dollars for a million tokens, from Anthropic's list of January 2027. */
const PRICES = {
  opus: { cacheWrite: 5, cacheRead: 0.2, output: 20 },
  sonnet: { cacheWrite: 2.5, cacheRead: 0.2, output: 10 },
};
const BYTES_PER_TOKEN = 4;

const blocksOf = (content = []) => (typeof content === 'string' ? [{ type: 'text', text: content }] : content);

/** A provider's cache: a request reads its longest prefix that ended at an earlier request's breakpoint. */
export function simulatedBill() {
  const cache = new Set();
  let cents = 0;
  let requests = 0;

  function add({ body }, reply) {
    const blocks = [
      ...body.tools,
      ...blocksOf(body.system),
      ...body.messages.flatMap(({ content }) => blocksOf(content)),
    ];
    const prefix = createHash('sha256').update(body.model);
    let [bytes, cached] = [0, 0];
    for (const { cache_control: breakpoint, ...block } of blocks) {
      const json = JSON.stringify(block);
      const key = prefix.update(json).copy().digest('hex');
      bytes += Buffer.byteLength(json);
      if (cache.has(key)) cached = bytes;
      if (breakpoint) cache.add(key);
    }
    const price = PRICES[body.model.includes('opus') ? 'opus' : 'sonnet'];
    const written = Buffer.byteLength(JSON.stringify(reply));
    const perMillion = cached * price.cacheRead + (bytes - cached) * price.cacheWrite + written * price.output;
    cents += perMillion / BYTES_PER_TOKEN / 10_000;
    requests++;
  }

  return {
    add,
    expire: () => cache.clear(),
    total: () => ({ requests, cents }),
  };
}
