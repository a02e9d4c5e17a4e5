// A library for Emscripten's linker. It gives the npm package's command those parts of the system
// that Emscripten only pretends to have.
addToLibrary({
  // The process's own environment, in which wisdom is found.
  $ENV: "={ ...process.env, HOME: require('node:os').homedir() }",

  // Windows cannot sync a folder, and says so in other words than format/files/folder.c expects.
  fd_sync__deps: ["$SYSCALLS", "$ERRNO_CODES"],
  fd_sync: (descriptor) => {
    try {
      fs.fsyncSync(SYSCALLS.getStreamFromFD(descriptor).nfd);
      return 0;
    } catch (error) {
      return ERRNO_CODES[error.code === "EPERM" ? "EINVAL" : error.code] ?? ERRNO_CODES.EIO;
    }
  },
});
