// Serves files on 127.0.0.1, and prints the TAP that a module posts back from headless Chromium.

/** Seconds of silence after which the browser counts as hung. */
const PATIENCE = 180;
/** @type {Record<string, string>} */
const TYPES = { js: "text/javascript", html: "text/html", css: "text/css" };

/** @param {string | URL} file */
export function serveFile(file) {
  const type = TYPES[String(file).split(".").pop() ?? ""] ?? "application/octet-stream";
  return Deno.readFile(file).then(
    (bytes) => new Response(bytes, { headers: { "content-type": type } }),
    () => new Response(null, { status: 404 }),
  );
}

/** @param {string} chromium @param {string} address */
function startBrowser(chromium, address) {
  return new Deno.Command(chromium, {
    args: [
      "--headless=new",
      // Chromium's sandbox cannot start as root.
      ...Deno.uid() === 0 ? ["--no-sandbox"] : [],
      "--enable-unsafe-webgpu",
      "--use-webgpu-adapter=swiftshader",
      "--disable-dev-shm-usage",
      "--disable-background-networking",
      "--disable-component-update",
      "--no-proxy-server",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
      `--user-data-dir=${Deno.cwd()}/profile`,
      address,
    ],
    env: {
      TMPDIR: Deno.cwd(),
      DBUS_SYSTEM_BUS_ADDRESS: "disabled:",
      DBUS_SESSION_BUS_ADDRESS: "disabled:",
    },
    stdout: "null",
    stderr: "piped",
  }).spawn();
}

/**
 * Runs the tests, and ends the program with their outcome.
 * @param {string} chromium
 * @param {string} module The address of the tests, such as "/test/browser.js?every=5".
 * @param {(path: string) => Response | Promise<Response>} serve
 */
export async function runTests(chromium, module, serve) {
  const page = `<!doctype html><script type="importmap">{"imports": {"fftgen": "/fftgen.js",
    "fftgen/generator": "/generator.js", "fftgen/measure": "/measure.js"}}</script>
    <body><script type="module" src="${module}"
    onerror="fetch('/tap', { method: 'POST', body: 'Bail out! the tests did not load' })"></script>`;
  /** @type {PromiseWithResolvers<string>} Why the run was cut short, or else nothing. */
  const ending = Promise.withResolvers();
  const watch = () => setTimeout(() => ending.resolve("the browser fell silent"), 1000 * PATIENCE);
  let watchdog = watch();
  let hasFailed = false;

  /** @param {Request} request */
  async function respond(request) {
    const path = new URL(request.url).pathname;
    if (path === "/") return new Response(page, { headers: { "content-type": TYPES.html } });
    if (path !== "/tap") return serve(path);
    const line = await request.text();
    console.log(line);
    clearTimeout(watchdog);
    watchdog = watch();
    hasFailed ||= /^(not ok|Bail out)/.test(line);
    if (/^(1\.\.|Bail out)/.test(line)) ending.resolve("");
    return new Response();
  }

  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, respond);
  const browser = startBrowser(chromium, `http://127.0.0.1:${server.addr.port}/`);
  const log = new Response(browser.stderr).text();
  let isRunning = true;
  browser.status.then(({ code }) => {
    isRunning = false;
    ending.resolve(`the browser exited with status ${code}`);
  });

  const trouble = await ending.promise;
  if (isRunning) browser.kill();
  // The log ends with the last of the browser's processes.
  const complaints = (await log).split("\n").slice(-20).join("\n");
  if (trouble) console.log(`${complaints.replace(/^/gm, "# ")}\nBail out! ${trouble}`);
  Deno.exit(trouble || hasFailed ? 1 : 0);
}
