// Turns keys, swipes, pinches and the mouse wheel into the reader's actions.

import { reader, stage } from "./page.js";
import { fit, zoomBy } from "./zoom.js";

const LINE_PX = 60;
const SWIPE_PX = 50;
const TAP_PX = 20;
const DOUBLE_TAP_MS = 300;
const DOUBLE_TAP_ZOOM = 2.5;
// A touchpad goes on sending wheel events after the fingers have left it. They are one gesture.
const GESTURE_GAP_MS = 120;
const KEYS = { Home: "first", End: "last", Escape: "close_panel" };
const CHARACTERS = {
  "+": "zoom_in", "=": "zoom_in", "-": "zoom_out", w: "fit", f: "full_screen",
  t: "thumbnails", c: "contents", "/": "search", "?": "keys",
};

/** Return the stage, or the box in it around `inner`, that can still scroll sideways in this direction. */
function sidewaysScroller(inner, direction) {
  for (let box = stage.contains(inner) ? inner : stage; stage.contains(box); box = box.parentElement) {
    const room = direction < 0 ? box.scrollLeft : box.scrollWidth - box.clientWidth - box.scrollLeft;
    if (room > 1 && getComputedStyle(box).overflowX === "auto") return box;
  }
  return null;
}

const canScroll = (direction) => (direction < 0 ? stage.scrollTop : stage.scrollHeight - stage.clientHeight - stage.scrollTop) > 1;

export function listen(actions) {
  const turn = (direction) => (direction < 0 ? actions.previous() : actions.next());
  listenToKeys(actions, turn);
  listenToTouch(turn);
  listenToWheel(turn);
}

function listenToKeys(actions, turn) {
  function actionFor({ key, target, shiftKey }) {
    if (target.closest("dialog")) return null;
    if (key !== "Escape" && target.closest("input:not(#page), textarea, select, [contenteditable]")) return null;
    const pages = { PageUp: -1, PageDown: 1, " ": target.closest("button, summary, input") ? 0 : shiftKey ? -1 : 1 }[key];
    if (pages) return () => (canScroll(pages) ? stage.scrollBy(0, pages * 0.85 * stage.clientHeight) : turn(pages));
    // Shift with the other keys selects text.
    if (shiftKey && key.length > 1) return null;
    const across = { ArrowLeft: -1, ArrowRight: 1 }[key];
    const scroller = across && sidewaysScroller(target, across);
    if (across) return () => (scroller ? scroller.scrollBy(across * LINE_PX, 0) : turn(across));
    const onSlide = target === reader || target === document.body || stage.contains(target);
    const down = { ArrowUp: -1, ArrowDown: 1 }[key];
    if (down && (onSlide || target.closest(".reader-bar"))) return () => stage.scrollBy(0, down * LINE_PX);
    // WCAG allows a shortcut of one character only on the part that has the focus.
    if (onSlide && /^[1-9]$/.test(key)) return () => actions.type_number(key);
    return actions[KEYS[key] ?? (onSlide && CHARACTERS[key.toLowerCase()])];
  }

  addEventListener("keydown", (event) => {
    if (event.defaultPrevented || event.isComposing || event.altKey) return;
    // The browser's own search sees one slide only. It is still there, at a second press.
    const finds = event.key === "f" && !event.target.closest("#search, dialog");
    const action = event.ctrlKey || event.metaKey ? finds && actions.search : actionFor(event);
    if (!action) return;
    event.preventDefault();
    action();
  });
}

function listenToTouch(turn) {
  const spread = ([a, b]) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
  let [swipe, pinched, tappedAt] = [null, 0, -Infinity];

  stage.addEventListener("touchstart", ({ touches, target }) => {
    const [{ clientX: x, clientY: y }] = touches;
    // Where there is more of the slide to one side, a swipe pans to it.
    const pans = [-1, 1].filter((direction) => sidewaysScroller(target, direction));
    swipe = touches.length === 1 ? { x, y, pans } : null;
    pinched = touches.length === 2 ? spread(touches) : 0;
  }, { passive: true });

  stage.addEventListener("touchmove", (event) => {
    if (!pinched || event.touches.length !== 2) return;
    if (event.cancelable) event.preventDefault();
    const [a, b] = event.touches;
    zoomBy(spread([a, b]) / pinched, { x: (a.clientX + b.clientX) / 2, y: (a.clientY + b.clientY) / 2 });
    pinched = spread([a, b]);
  }, { passive: false });

  stage.addEventListener("touchend", (event) => {
    const [end] = event.changedTouches;
    if (!swipe || visualViewport.scale > 1.05 || !getSelection().isCollapsed) return;
    const across = swipe.x - end.clientX;
    const isSwipe = Math.abs(across) > Math.max(SWIPE_PX, 2 * Math.abs(end.clientY - swipe.y));
    if (isSwipe && !swipe.pans.includes(Math.sign(across))) turn(across);

    const isTap = Math.hypot(across, end.clientY - swipe.y) < TAP_PX && event.target.closest(".drawn");
    const isSecond = isTap && event.timeStamp - tappedAt < DOUBLE_TAP_MS;
    tappedAt = isTap && !isSecond ? event.timeStamp : -Infinity;
    if (!isSecond) return;
    event.preventDefault();
    if (swipe.pans.length) fit("page");
    else zoomBy(DOUBLE_TAP_ZOOM, swipe);
  });
}

function listenToWheel(turn) {
  let last = -Infinity;
  stage.addEventListener("wheel", (event) => {
    const { deltaX, deltaY, timeStamp } = event;
    const begins = timeStamp - last > GESTURE_GAP_MS;
    last = timeStamp;
    // A pinch on a touchpad comes as the wheel with Ctrl.
    if (event.ctrlKey) {
      event.preventDefault();
      zoomBy(Math.exp(-Math.max(Math.min(deltaY, 20), -20) / 100), { x: event.clientX, y: event.clientY });
    } else if (!event.shiftKey && Math.abs(deltaY) > Math.abs(deltaX) && !canScroll(deltaY)) {
      event.preventDefault();
      if (begins) turn(deltaY);
    }
  }, { passive: false });
}
