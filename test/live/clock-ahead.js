// Loaded before the exporter, which judges neither new rows nor a fault that has only just begun.
const realNow = Date.now;
Date.now = () => realNow() + Number(process.env.CLOCK_AHEAD_MS);
