import { spyOnMethod } from "./side-effect-tracker.ts";
import type { Realm } from "../protocol/adapter.ts";

const DOM_CLASS_NAMES =
  "EventTarget Node Element Document Navigator Storage Range HTMLElement SVGElement HTMLAnchorElement HTMLCanvasElement HTMLDialogElement HTMLFormElement HTMLImageElement HTMLInputElement HTMLMediaElement";

/**
 * Returns a function that resets the DOM of `window` to its current state, or a no-op if it has no document. The
 * document object is reused, because cached packages hold references to it.
 */
export function captureDom(realm: Realm, window: any = globalThis): () => void {
  const { document, history, location } = window;
  if (document?.body === undefined) return () => {};
  const { documentElement: html, head, body } = document;
  const roots = [html, head, body];
  const prototypes = DOM_CLASS_NAMES.split(" ").map((name) => window[name]?.prototype);
  const storages = location.origin === "null" ? [] : [window.localStorage, window.sessionStorage];

  let prototype = document;
  while (!Object.hasOwn(prototype, "addEventListener")) prototype = Object.getPrototypeOf(prototype);
  spyOnMethod(prototype, "addEventListener", (args, target) => {
    if (target === document || roots.includes(target)) realm.addCleanup(() => target.removeEventListener(...args));
  });
  // Window members can be accessors, and `realm.restore` would otherwise revert these assignments to them.
  const endPersistentChanges = realm.beginPersistentChanges();
  scopeWindowListeners(realm, window);
  scopeAnimationFrames(realm, window);
  endPersistentChanges();
  for (const object of [window, document, window.navigator, ...roots, ...prototypes])
    if (object) realm.trackProperties(object);

  const href = location.href;
  const initialRoots = roots.map((root) => ({
    root,
    markup: root === html ? undefined : root.innerHTML,
    attributes: [...root.attributes].map(({ name, value }) => [name, value]),
  }));
  return () => {
    if (document.documentElement !== html) document.replaceChild(html, document.documentElement);
    if (html.childNodes.length !== 2 || document.body !== body) html.replaceChildren(head, body);
    for (const { root, markup, attributes } of initialRoots) {
      if (markup !== undefined && root.innerHTML !== markup) root.innerHTML = markup;
      for (const name of root.getAttributeNames()) root.removeAttribute(name);
      for (const [name, value] of attributes) root.setAttribute(name, value);
    }
    for (const storage of storages) storage?.clear?.();
    for (const cookie of document.cookie.split("; ").filter(Boolean)) {
      document.cookie = `${cookie.split("=")[0]}=; max-age=0; path=/`;
    }
    if (location.href !== href || history.state !== null) history.replaceState(null, "", href);
  };
}

/**
 * Removes a test run's window listeners when it ends. Listeners that the test already removed are skipped, because Jest
 * counts the add and remove calls to decide whether errors are handled.
 */
function scopeWindowListeners(realm: Realm, window: any): void {
  const activeListeners = new Set<any[]>();
  const isCapturing = (options: any): boolean => Boolean(typeof options === "object" ? options?.capture : options);
  spyOnMethod(window, "addEventListener", (args) => {
    activeListeners.add(args);
    realm.addCleanup(() => activeListeners.has(args) && window.removeEventListener(...args));
  });
  spyOnMethod(window, "removeEventListener", ([type, listener, options]) => {
    const isSameListener = (args: any[]): boolean =>
      args[0] === type && args[1] === listener && isCapturing(args[2]) === isCapturing(options);
    activeListeners.delete([...activeListeners].find(isSameListener)!);
  });
}

/**
 * Cancels a test run's animation frames when it ends. jsdom starts its frame timer only when no frame is pending, so a
 * leaked frame would block all later ones.
 */
function scopeAnimationFrames(realm: Realm, window: any): void {
  const { requestAnimationFrame, cancelAnimationFrame } = window;
  if (typeof requestAnimationFrame !== "function") return;
  window.requestAnimationFrame = new Proxy(requestAnimationFrame, {
    apply(target, self, args) {
      const frameId: unknown = Reflect.apply(target, self, args);
      realm.addCleanup(() => cancelAnimationFrame.call(window, frameId));
      return frameId;
    },
  });
}
