export { fakeStore, type FakeStore } from './testing/fake-page.js';
export { fakeWeb, type FakePage, type FakeRequest, type FakeWeb } from './testing/fake-web.js';
export { fakePage, type FakeTask } from './testing/fake-page.js';
