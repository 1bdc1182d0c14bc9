// Steps through a game. Everything that it shows comes from the play list, which is whole without it.
"use strict";

const stage = document.getElementById("replay");
const scrubber = stage.querySelector(".scrubber");
const byPitch = document.getElementById("by-pitch");
const button = name => stage.querySelector(`[data-do="${name}"]`);
const BASES = ["first", "second", "third"];
const PITCH_MS = 1000, PLAY_MS = 2200;

const plays = [...document.querySelectorAll("[data-play]")].map(item => ({ ...JSON.parse(item.dataset.play), item }));
const lines = [...stage.querySelectorAll("tr[data-side]")].map(row => {
  const cells = [...row.querySelectorAll(".inning")];
  return { row, cells, side: row.dataset.side, final: cells.map(cell => cell.textContent) };
});

// A moment is the start, a pitch, or the end of a play. `made` is how many plays are over.
const moments = [{ id: "replay", play: plays[0], made: 0, count: plays[0].counts.length ? [0, 0] : null }];
plays.forEach((play, before) => {
  play.item.querySelectorAll(".pitches span").forEach((pitch, at, all) => {
    if (at < all.length - 1) moments.push({ id: pitch.id, play, made: before, count: play.counts[at], pitch: pitch.textContent });
  });
  moments.push({ id: play.item.id, play, made: before + 1, count: play.count, over: true });
});
// With their ids, the browser would scroll away from the scoreboard to a moment that is linked to.
document.querySelectorAll(".plays [id]").forEach(element => element.removeAttribute("id"));

let current = 0, timer = null;

function show(name, text) {
  stage.querySelector(`[data-show="${name}"]`).textContent = text;
}

function drawLineScore(moment, state, ended) {
  for (const { row, cells, side, final } of lines) {
    const runs = [];
    plays.slice(0, moment.made).filter(play => play.batting === side).forEach(play => {
      runs[play.inning - 1] = (runs[play.inning - 1] ?? 0) + play.after[side] - play.before[side];
    });
    cells.forEach((cell, at) => {
      const now = !ended && side === moment.play.batting && at === moment.play.inning - 1;
      cell.textContent = ended ? final[at] : runs[at] ?? (now ? 0 : "");
      cell.classList.toggle("now", now);
    });
    row.querySelector(".sum").textContent = state[side];
  }
}

function drawField(moment, state, ended) {
  const { play, count } = moment;
  const standing = state.runners.flatMap((runner, at) => runner ? [`${runner} on ${BASES[at]}`] : []);
  stage.querySelectorAll(".base").forEach((base, at) => base.classList.toggle("taken", Boolean(state.runners[at])));
  show("inning", ended ? "Final" : play.title);
  show("outs", state.outs);
  show("count", count ? count.join("–") : "–");
  show("favourite", `${stage.dataset[state.p < 0.5 ? "away" : "home"]} win`);
  show("chance", state.favoured);
  show("matchup", `${play.pitcher} ${moment.over ? "pitched" : "pitching"} to ${play.batter}`);
  show("runners", standing.join(", ") || "Nobody on");
}

function drawCall({ play, pitch, over }) {
  const points = Math.round(100 * Math.abs(play.wpa));
  const gainer = (play.wpa >= 0) === (play.batting === "home") ? "home" : "away";
  const gain = over && points ? ` · ${stage.dataset[gainer]} gain ${points} point${points > 1 ? "s" : ""}` : "";
  show("call", over ? play.item.querySelector(".told").textContent : pitch ? `${pitch} to ${play.batter}.` : "Play ball.");
  show("worth", `Leverage ${play.leverage.toFixed(1)}${gain}`);
}

function drawCursor(moment, state) {
  const x = `${100 * moment.made / plays.length}%`;
  const [line, dot] = stage.querySelector(".cursor").children;
  line.setAttribute("x1", x);
  line.setAttribute("x2", x);
  dot.setAttribute("cx", x);
  dot.setAttribute("cy", `${100 - 100 * state.p}%`);
  scrubber.ariaValueNow = moment.made;
  scrubber.ariaValueText = `${moment.play.title}, ${state.outs} out`;
}

function go(to) {
  current = Math.max(0, Math.min(moments.length - 1, to));
  const moment = moments[current], ended = current === moments.length - 1;
  const state = moment.over ? moment.play.after : moment.play.before;
  stage.classList.toggle("under-way", !ended);
  drawLineScore(moment, state, ended);
  drawField(moment, state, ended);
  drawCall(moment);
  drawCursor(moment, state);
  plays.forEach(play => play.item.classList.toggle("current", current > 0 && play === moment.play));
  document.getElementById("moment").href = `#${moment.id}`;
  if (ended) pause();
}

// Browsers limit how often the address may change, so a drag changes it only when it ends.
function remember() {
  history.replaceState(null, "", `#${moments[current].id}`);
}

function step(direction) {
  let to = current + direction;
  while (moments[to]?.pitch && !byPitch?.checked) to += direction;
  go(to);
}

function pause() {
  clearTimeout(timer);
  timer = null;
  button("auto").textContent = "Auto-play";
}

function autoPlay() {
  button("auto").textContent = "Pause";
  if (current === moments.length - 1) go(0); else step(1);
  remember();
  if (current < moments.length - 1) timer = setTimeout(autoPlay, moments[current].pitch ? PITCH_MS : PLAY_MS);
}

const byHand = move => () => { pause(); move(); remember(); };
const ACTIONS = {
  back: byHand(() => step(-1)),
  next: byHand(() => step(1)),
  auto: () => timer ? pause() : autoPlay(),
};
const KEYS = { ArrowLeft: ACTIONS.back, ArrowRight: ACTIONS.next };
const CHART_KEYS = { ...KEYS, " ": ACTIONS.auto, Home: byHand(() => go(0)), End: byHand(() => go(Infinity)) };

function scrub(event) {
  const { left, width } = scrubber.getBoundingClientRect();
  const made = Math.round(plays.length * Math.max(0, Math.min(1, (event.clientX - left) / width)));
  pause();
  go(moments.findIndex(moment => moment.made === made));
}

function follow(hash) {
  // A play's last pitch is the play itself.
  const ids = [hash.slice(1), hash.slice(1).replace(/^(play-\d+)-\d+$/, "$1")];
  const found = ids.map(id => moments.findIndex(moment => moment.id === id)).find(at => at >= 0);
  if (found === undefined) return;
  if (moments[found].pitch) byPitch.checked = true;
  pause();
  go(found);
  stage.scrollIntoView();
}

for (const name in ACTIONS) button(name).addEventListener("click", ACTIONS[name]);
document.addEventListener("keydown", event => {
  const action = (event.target === scrubber ? CHART_KEYS : KEYS)[event.key];
  if (!action || event.altKey || event.ctrlKey || event.metaKey || event.target.matches(".line")) return;
  event.preventDefault();
  action();
});
scrubber.addEventListener("pointerdown", event => { scrubber.setPointerCapture(event.pointerId); scrub(event); });
scrubber.addEventListener("pointermove", event => scrubber.hasPointerCapture(event.pointerId) && scrub(event));
// Or a quick drag counts as a fling, and Chromium spends the next tap on stopping it.
scrubber.addEventListener("touchmove", event => event.preventDefault(), { passive: false });
scrubber.addEventListener("lostpointercapture", remember);
addEventListener("hashchange", () => follow(location.hash));
// Choosing the moment that the address already names changes no hash.
document.querySelector(".plays").addEventListener("click", event => follow(event.target.closest("a")?.hash ?? ""));

Object.assign(scrubber, { role: "slider", tabIndex: 0, ariaLabel: "Play of the game", ariaValueMin: 0, ariaValueMax: plays.length });
document.querySelector(".almanac").classList.add("running");
go(0);
follow(location.hash);
