import type { Realm } from "../../protocol/adapter.ts";

/** Reverts the matchers, equality testers and snapshot serializers that a test run adds to `expect` when it ends. */
export function scopeExpectExtensions({ expect, chai }: any, getRealm: () => Realm): void {
  const registry = (globalThis as any)[Symbol.for("$$jest-matchers-object")];
  const { extend, addEqualityTesters, addSnapshotSerializer } = expect;

  expect.extend = (matchers: object): void => {
    for (const owner of [chai.Assertion.prototype, expect, expect.not, registry.matchers]) {
      for (const name of Object.keys(matchers)) {
        const previous = Reflect.getOwnPropertyDescriptor(owner, name);
        getRealm().addCleanup(() =>
          previous ? Reflect.defineProperty(owner, name, previous) : Reflect.deleteProperty(owner, name),
        );
      }
    }
    extend(matchers);
  };
  expect.addEqualityTesters = (testers: unknown[]): void => {
    const { length } = registry.customEqualityTesters;
    getRealm().addCleanup(() => registry.customEqualityTesters.splice(length, testers.length));
    addEqualityTesters(testers);
  };
  expect.addSnapshotSerializer = (serializer: object): void => {
    // A serializer cannot be removed, so the cleanup makes it match nothing.
    const proxySerializer = Object.create(serializer);
    getRealm().addCleanup(() => Object.setPrototypeOf(proxySerializer, { test: () => false }));
    addSnapshotSerializer(proxySerializer);
  };
}
