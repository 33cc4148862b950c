export { fakeStore, type FakeStore } from './testing/fake-store.js';
export { fakeWeb, type FakePage, type FakeRequest, type FakeWeb } from './testing/fake-web.js';
export { fakePage, type FakeTask } from './testing/fake-page.js';
