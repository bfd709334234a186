// Tells the rest of the page that a training is running, so that nothing else interrupts it.

const GO_ON = `kibble go on ${location.pathname}`;

export const teaching = { isRunning: false };

/** Call this just before loading the page again. A running training then continues from its checkpoint. */
export function goOnAfterReload() {
  if (teaching.isRunning) sessionStorage.setItem(GO_ON, "yes");
}

/** The request counts only once, so that a training which crashes the tab does not start again and again. */
function takeRequest() {
  try {
    const isRequested = sessionStorage.getItem(GO_ON) !== null;
    sessionStorage.removeItem(GO_ON);
    return isRequested;
  } catch {
    return false; // The browser forbids storage.
  }
}

/** Whether this page was loaded in the middle of a training, which must now go on. */
export const mustGoOn = takeRequest();
