// Preloaded into a measured process, to report its peak resident kilobytes and its CPU microseconds on descriptor 3.
process.on('exit', () => {
  const { maxRSS, userCPUTime, systemCPUTime } = process.resourceUsage();
  require('node:fs').writeSync(3, `${maxRSS} ${userCPUTime + systemCPUTime}`);
});
