/* global Chart */
const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });
const day = (time) => new Date(time).toLocaleDateString('en', { month: 'short', day: 'numeric' });

function bytes(value) {
  const power = Math.min(3, Math.floor(Math.log10(value || 1) / 3));
  return `${Number((value / 1000 ** power).toPrecision(3))} ${['B', 'kB', 'MB', 'GB'][power]}`;
}

/** Every other series is hatched or dashed, so that the chart reads without colour. */
function hatched(colour) {
  const pen = Object.assign(document.createElement('canvas'), { width: 6, height: 6 }).getContext('2d');
  pen.fillStyle = colour;
  for (let row = 0; row < 6; row++) for (const shift of [-6, 0]) pen.fillRect(row + shift, 5 - row, 4, 1);
  return pen.createPattern(pen.canvas, 'repeat');
}

function draw(canvas, colours) {
  const { shape, labels, series } = JSON.parse(canvas.dataset.chart);
  const [isLines, isBars] = [shape === 'lines', shape === 'bars'];
  const datasets = series.map((one, place) => {
    const colour = colours[place % colours.length];
    const fill = place % 2 ? hatched(colour) : colour;
    const line = {
      borderColor: colour,
      borderDash: place % 2 ? [5, 3] : [],
      borderWidth: 2,
      // Where the lines coincide, the dashed one must lie on top.
      order: -place,
      backgroundColor: 'transparent',
    };
    return {
      ...one,
      ...(isLines ? { ...line, pointRadius: one.data.length > 2 ? 0 : 3 } : { backgroundColor: fill }),
    };
  });
  const amount = isBars ? bytes : compact.format;
  const values = { stacked: !isLines, beginAtZero: true, ticks: { maxTicksLimit: 5, callback: amount } };
  const names = {
    stacked: !isLines,
    grid: { display: false },
    ticks: isBars ? { autoSkip: false } : { maxTicksLimit: 4, maxRotation: 0 },
  };
  return new Chart(canvas, {
    type: isLines ? 'line' : 'bar',
    data: { labels: isBars ? labels : labels.map(day), datasets },
    options: {
      animation: false,
      maintainAspectRatio: false,
      indexAxis: isBars ? 'y' : 'x',
      interaction: { mode: 'index', axis: isBars ? 'y' : 'x', intersect: false },
      scales: isBars ? { x: values, y: names } : { x: names, y: values },
      plugins: {
        legend: {
          position: 'bottom',
          reverse: isLines,
          labels: { boxWidth: 22, boxHeight: isLines ? 0 : 10 },
        },
        tooltip: {
          callbacks: {
            label: ({ dataset, raw }) =>
              `${dataset.label}: ${isBars ? bytes(raw) : raw.toLocaleString('en')}`,
          },
        },
      },
    },
  });
}

let drawn = [];
function drawAll() {
  const variable = (name) => getComputedStyle(document.body).getPropertyValue(name);
  Object.assign(Chart.defaults, { color: variable('--quiet'), borderColor: variable('--line') });
  Object.assign(Chart.defaults.scale.grid, { color: variable('--line') });
  for (const chart of drawn) chart.destroy();
  drawn = [...document.querySelectorAll('canvas[data-chart]')].map((canvas) =>
    draw(canvas, variable('--series').split(/,\s*/)),
  );
}
drawAll();
matchMedia('(prefers-color-scheme: dark)').addEventListener('change', drawAll);
