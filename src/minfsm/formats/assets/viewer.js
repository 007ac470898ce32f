/** Pans and zooms an SVG by moving its viewBox. `onPick` gets the id of a clicked state. */
function makeViewer(frame, onPick) {
  const svg = frame.querySelector("svg");
  const box = svg.viewBox.baseVal;
  const whole = { width: box.width, height: box.height };
  const LARGEST_FIT = 1.7;
  const LARGEST_SCALE = 8;
  const LEGIBLE_SCALE = 0.7;
  const pointers = new Map();
  let view, fitted, dragged, pressed;

  const fitScale = () =>
    Math.min(frame.clientWidth / whole.width, frame.clientHeight / whole.height, LARGEST_FIT);

  function show(x, y, scale) {
    if (!scale) return; // The frame is hidden.
    view = { x, y, scale };
    fitted = false;
    const width = frame.clientWidth / scale;
    const height = frame.clientHeight / scale;
    svg.setAttribute("viewBox", `${x - width / 2} ${y - height / 2} ${width} ${height}`);
  }

  function fit() {
    show(whole.width / 2, whole.height / 2, fitScale());
    fitted = true;
  }

  function pan(right, down) {
    show(view.x - right / view.scale, view.y - down / view.scale, view.scale);
  }

  /** How far a point of the window is from the middle of the frame. */
  function offset(clientX, clientY) {
    const area = frame.getBoundingClientRect();
    return [clientX - area.left - area.width / 2, clientY - area.top - area.height / 2];
  }

  function zoom(factor, [right, down] = [0, 0]) {
    const scale = Math.min(Math.max(view.scale * factor, fitScale() / 2), LARGEST_SCALE);
    const shift = 1 / view.scale - 1 / scale;
    show(view.x + right * shift, view.y + down * shift, scale);
  }

  /** Brings an element into view, near enough to read. */
  function reveal(element) {
    const area = element.getBoundingClientRect();
    const [right, down] = offset(area.left + area.width / 2, area.top + area.height / 2);
    const inside =
      2 * Math.abs(right) + area.width <= frame.clientWidth &&
      2 * Math.abs(down) + area.height <= frame.clientHeight;
    if (view.scale < LEGIBLE_SCALE / 2 || !inside) {
      const scale = Math.max(view.scale, LEGIBLE_SCALE);
      show(view.x + right / view.scale, view.y + down / view.scale, scale);
    }
  }

  frame.addEventListener("wheel", (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
    zoom(Math.exp(-pixels / 500), offset(event.clientX, event.clientY));
  });
  frame.addEventListener("pointerdown", (event) => {
    frame.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, [event.clientX, event.clientY]);
    pressed = event.target.closest(".node");
    dragged = 0;
  });
  frame.addEventListener("pointermove", (event) => {
    const before = pointers.get(event.pointerId);
    if (!before) return;
    const now = [event.clientX, event.clientY];
    const other = [...pointers.values()].find((point) => point !== before);
    const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
    if (other) zoom(distance(now, other) / (distance(before, other) || 1), offset(...other));
    else pan(now[0] - before[0], now[1] - before[1]);
    dragged += distance(now, before);
    pointers.set(event.pointerId, now);
  });
  frame.addEventListener("pointerup", (event) => {
    pointers.delete(event.pointerId);
    if (pressed && dragged < 5) onPick(pressed.id);
  });
  frame.addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));
  frame.addEventListener("keydown", (event) => {
    const action = {
      "+": () => zoom(1.4),
      "-": () => zoom(1 / 1.4),
      0: fit,
      ArrowLeft: () => pan(60, 0),
      ArrowRight: () => pan(-60, 0),
      ArrowUp: () => pan(0, 60),
      ArrowDown: () => pan(0, -60),
    }[event.key];
    if (!action || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    action();
  });
  fit();
  new ResizeObserver(() => (fitted ? fit() : pan(0, 0))).observe(frame);
  return { fit, zoom, reveal };
}
