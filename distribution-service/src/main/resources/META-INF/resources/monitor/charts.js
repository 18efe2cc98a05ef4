// The selected subscription's samples, drawn by Chart.js.

const SHORTEST_MILLIS = 30_000;

const clock = (at) => new Date(at).toLocaleTimeString([], { hourCycle: "h23" });

/** Read at each drawing, since the system can turn dark while the page is open. */
const colour = (name) => () => getComputedStyle(document.body).getPropertyValue(name).trim();

function chart(id, field, line) {
  const ticks = { color: colour("--muted"), maxTicksLimit: 5 };
  const drawn = new Chart(id, {
    type: "line",
    data: { datasets: [{ data: [], borderColor: colour(line), backgroundColor: () => `${colour(line)()}22`, fill: true, borderWidth: 2, pointRadius: 0 }] },
    options: {
      animation: false,
      maintainAspectRatio: false,
      interaction: { mode: "index", intersect: false },
      plugins: { legend: { display: false }, tooltip: { callbacks: { title: ([point]) => clock(point.parsed.x) } } },
      scales: {
        x: { type: "linear", grid: { display: false }, ticks: { ...ticks, callback: clock, maxRotation: 0, includeBounds: false } },
        y: { beginAtZero: true, grid: { color: colour("--line") }, ticks },
      },
    },
  });
  return { drawn, field };
}

const charts = [
  chart("throughput", "rowsPerSecond", "--accent"),
  chart("latency", "latencySeconds", "--busy"),
  chart("waiting", "undistributedCommands", "--accent"),
];

export function draw(samples) {
  const times = samples.map((sample) => Date.parse(sample.at));
  const end = times.at(-1) ?? Date.now();
  charts.forEach(({ drawn, field }) => {
    drawn.data.datasets[0].data = samples.map((sample, index) => ({ x: times[index], y: sample[field] ?? null }));
    Object.assign(drawn.options.scales.x, { min: Math.min(times[0] ?? end, end - SHORTEST_MILLIS), max: end });
    drawn.update();
  });
}
