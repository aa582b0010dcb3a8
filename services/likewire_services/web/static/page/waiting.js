/** Ends early, without an error, when `signal` is aborted. */
export function pause(seconds, signal) {
  return new Promise((resolve) => {
    const end = () => {
      signal?.removeEventListener("abort", end);
      resolve();
    };
    signal?.addEventListener("abort", end);
    setTimeout(end, signal?.aborted ? 0 : seconds * 1000);
  });
}

/** Works now, and again after each pause while the page is in view. */
export async function every(seconds, signal, work) {
  do {
    await work();
    do await pause(seconds, signal);
    while (document.hidden && !signal.aborted);
  } while (!signal.aborted);
}

/** Gives a function that runs each piece of work once the one before has ended, in whatever way. */
export function takingTurns() {
  let last = Promise.resolve();
  return (work) => (last = last.then(work, work));
}
