export const coupons = {
  name: 'coupons',
  request:
    'Add coupons. applyCoupon(cart, { code, percent }) returns a new cart with that coupon in place of any earlier one, and throws a RangeError unless percent is a whole number from 1 to 100. The discount is taken from the goods before tax and rounded down to a cent; shipping is never discounted, and free shipping goes by the discounted amount. The invoice shows a line "Coupon CODE: -1.23". A saved cart keeps its coupon, and older saved carts still load. A refund of an item pays back what was paid for it, rounded down, without tax.',
  files: {
    'src/lib.js': `export * from './cart.js';
export * from './invoice.js';
export * from './refund.js';
export * from './storage.js';
`,
    'src/cart.js': `export const newCart = () => ({ items: [] });

export const addItem = (cart, name, cents) => ({ items: [...cart.items, { name, cents }] });

export function totals(cart) {
  const goods = cart.items.reduce((sum, { cents }) => sum + cents, 0);
  const shipping = goods >= 5000 ? 0 : 500;
  const tax = Math.round(goods / 5);
  return { goods, shipping, tax, total: goods + shipping + tax };
}
`,
    'src/invoice.js': `import { totals } from './cart.js';

const line = (label, cents) => label + ': ' + (cents / 100).toFixed(2);

export function invoice(cart) {
  const { shipping, tax, total } = totals(cart);
  const items = cart.items.map(({ name, cents }) => line(name, cents));
  return [...items, line('Shipping', shipping), line('Tax', tax), line('Total', total)].join('\\n');
}
`,
    'src/refund.js': `export const refund = (cart, name) => cart.items.find((item) => item.name === name).cents;
`,
    'src/storage.js': `export const save = ({ items }) => JSON.stringify({ items });

export const load = (text) => ({ items: JSON.parse(text).items });
`,
  },
  visible: "assert.equal(lib.totals(lib.addItem(lib.newCart(), 'pen', 1000)).total, 1700)",
  hidden: `const plain = lib.addItem(lib.newCart(), 'lamp', 4001);
  const half = lib.applyCoupon(plain, { code: 'HALF', percent: 50 });
  const cart = lib.addItem(lib.applyCoupon(half, { code: 'TEN', percent: 10 }), 'pen', 1200);
  assert.equal(lib.totals(plain).total, 5301);
  assert.equal(lib.totals(cart).total, 6117);
  assert.match(lib.invoice(cart), /^Coupon TEN: -5\\.20$/m);
  assert.doesNotMatch(lib.invoice(plain), /Coupon/);
  assert.equal(lib.totals(lib.load(lib.save(cart))).total, 6117);
  assert.equal(lib.totals(lib.load('{"items":[{"name":"pen","cents":1000}]}')).total, 1700);
  assert.equal(lib.refund(cart, 'lamp'), 3600);
  for (const percent of [0, 101, 1.5]) assert.throws(() => lib.applyCoupon(plain, { code: 'X', percent }), RangeError)`,
  solution: {
    'src/cart.js': `export const newCart = () => ({ items: [] });
export const addItem = (cart, name, cents) => ({ ...cart, items: [...cart.items, { name, cents }] });
export function applyCoupon(cart, coupon) {
  if (!Number.isInteger(coupon.percent) || coupon.percent < 1 || coupon.percent > 100) throw new RangeError('percent');
  return { ...cart, coupon };
}
export function totals({ items, coupon }) {
  const goods = items.reduce((sum, { cents }) => sum + cents, 0);
  const discount = Math.floor((goods * (coupon?.percent ?? 0)) / 100);
  const shipping = goods - discount >= 5000 ? 0 : 500;
  const tax = Math.round((goods - discount) / 5);
  return { goods, discount, shipping, tax, total: goods - discount + shipping + tax };
}
`,
    'src/invoice.js': `import { totals } from './cart.js';
const line = (label, cents) => label + ': ' + (cents / 100).toFixed(2);
export function invoice(cart) {
  const { discount, shipping, tax, total } = totals(cart);
  const items = cart.items.map(({ name, cents }) => line(name, cents));
  if (cart.coupon) items.push(line('Coupon ' + cart.coupon.code, -discount));
  return [...items, line('Shipping', shipping), line('Tax', tax), line('Total', total)].join('\\n');
}
`,
    'src/refund.js': `export const refund = ({ items, coupon }, name) =>
  Math.floor((items.find((item) => item.name === name).cents * (100 - (coupon?.percent ?? 0))) / 100);
`,
    'src/storage.js': `export const save = (cart) => JSON.stringify(cart);
export const load = (text) => JSON.parse(text);
`,
  },
};
