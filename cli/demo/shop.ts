/** The sample project: a small shop, and the commits of its story. */

export interface Change {
  author: string;
  message: string;
  minutesAgo: number;
  files: Record<string, string>;
}

const DAY = 24 * 60;

const total = (discount: string) => `import { shippingFor } from './shipping.js';

/** What the customer pays, in cents. */
export function checkoutTotal(items, percentOff = 0) {
  const subtotal = items.reduce((sum, { price, quantity }) => sum + price * quantity, 0);
  const discount = ${discount};
  return subtotal - discount + shippingFor(subtotal);
}
`;

const shipping = (fee: string) => `const FLAT_FEE = 490;

/** The shipping fee for an order, in cents. */
export function shippingFor(subtotal) {
  return ${fee};
}
`;

const TOTAL_TEST = `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { checkoutTotal } from './total.js';

test('adds shipping to the subtotal', () => {
  assert.equal(checkoutTotal([{ price: 1000, quantity: 2 }]), 2490);
});

test('takes a percentage off the subtotal', () => {
  assert.equal(checkoutTotal([{ price: 1000, quantity: 2 }], 10), 2290);
});
`;

const search = (name: string) => `export function searchProducts(products, words) {
  return products.filter((product) => ${name}.includes(words.toLowerCase()));
}
`;

/** It fails only where the story says that the machine is busy. */
const SEARCH_TEST = `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { searchProducts } from './search.js';

test('finds a product in time', () => {
  assert.equal(searchProducts([{ name: 'tea' }], 'Tea').length, 1);
  assert.ok(!process.env.BUSY_MACHINE, 'the search took too long');
});
`;

export const HISTORY: Change[] = [
  {
    author: 'Ada',
    message: 'Start the shop',
    minutesAgo: 30 * DAY,
    files: {
      'package.json': '{ "name": "shop", "type": "module", "scripts": { "test": "node --test" } }\n',
      'README.md': '# Shop\n',
      CODEOWNERS: '/src/checkout/ @acme/payments\n/src/catalog/ @acme/storefront\n',
      'src/catalog/search.js': search('product.name'),
      'src/catalog/search.test.js': SEARCH_TEST,
    },
  },
  {
    author: 'Grace',
    message: 'Add the checkout total, with discounts and a flat shipping fee',
    minutesAgo: 20 * DAY,
    files: {
      'src/checkout/shipping.js': shipping('subtotal > 0 ? FLAT_FEE : 0'),
      'src/checkout/total.js': total('Math.round((subtotal * percentOff) / 100)'),
      'src/checkout/total.test.js': TOTAL_TEST,
    },
  },
  {
    author: 'Ada',
    message: 'Search the catalog in any letter case',
    minutesAgo: 3 * DAY,
    files: { 'src/catalog/search.js': search('product.name.toLowerCase()') },
  },
];

export const ISSUE = {
  type: 'Story',
  summary: 'Free shipping for large orders',
  description: `Customers give up at the shipping fee. Waive it for large orders.

h3. Acceptance criteria
* Shipping is free from a subtotal of 50.00
* Smaller orders still pay the flat fee`,
};

/** The second of these looks harmless, and rounds every discount under 50% down to nothing. */
export const PULL_REQUEST: Change[] = [
  {
    author: 'Dana',
    message: 'SHOP-1 Waive the shipping fee for large orders',
    minutesAgo: 150,
    files: { 'src/checkout/shipping.js': shipping('subtotal > 0 && subtotal < 5000 ? FLAT_FEE : 0') },
  },
  {
    author: 'Dana',
    message: 'Tidy the discount arithmetic',
    minutesAgo: 140,
    files: { 'src/checkout/total.js': total('subtotal * Math.round(percentOff / 100)') },
  },
  {
    author: 'Dana',
    message: 'Mention free shipping in the README',
    minutesAgo: 130,
    files: { 'README.md': '# Shop\n\nShipping is free from 50.00.\n' },
  },
];

export const INNOCENT_PULL_REQUEST: Change = {
  author: 'Grace',
  message: 'Add the December offer',
  minutesAgo: 10,
  files: { 'src/checkout/offers.js': 'export const DECEMBER_FEE = 290;\n' },
};
