// An address that is made from the page's own may be of no use on another device.

import { h } from "./dom.js";

const LOOPBACK = /^(127(\.\d+){3}|0\.0\.0\.0|\[::1?\]|(.+\.)?localhost)$/;

/** Nothing, unless the page is at a loopback address. `noun` is what was made. */
export const loopbackWarning = (noun) =>
  LOOPBACK.test(location.hostname) &&
  h(
    "p.notice",
    `This ${noun} holds ${location.hostname}, so it works only on this computer. For others, let the server listen with `,
    h("code", "likewire serve --host 0.0.0.0"),
    `, and put this computer’s name or address in the ${noun}.`,
  );
