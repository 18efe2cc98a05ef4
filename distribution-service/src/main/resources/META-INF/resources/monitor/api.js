// Asks the API. The token comes in the link and stays in this tab. It is never sent, since another
// user can listen on the port while Broadsheet is down: the page signs the service's challenge.

const IN_LINK = "#token=";

let challenge;
let shown = false;

/** Takes the token out of the address, where it could be seen or passed on. */
export function takeToken() {
  if (location.hash.startsWith(IN_LINK)) {
    sessionStorage.setItem("token", location.hash.slice(IN_LINK.length));
    history.replaceState(null, "", location.pathname);
  }
}

/** A browser signs only over HTTPS or on loopback. */
async function authorization() {
  const token = sessionStorage.getItem("token");
  if (!token || !challenge || !crypto.subtle) return {};
  const bytes = (text) => new TextEncoder().encode(text);
  const key = await crypto.subtle.importKey("raw", bytes(token), { name: "HMAC", hash: "SHA-256" }, false, ["sign"]);
  const signature = new Uint8Array(await crypto.subtle.sign("HMAC", key, bytes(challenge)));
  return { Authorization: `Signed ${Array.from(signature, (it) => it.toString(16).padStart(2, "0")).join("")}` };
}

async function ask(path) {
  return fetch(`api/v1/${path}`, { headers: await authorization(), signal: AbortSignal.timeout(10_000) });
}

/** Takes what to return if there is no such thing, where that is no fault. */
export async function get(path, absent) {
  const answered = challenge;
  let response = await ask(path);
  challenge = response.headers.get("Broadsheet-Challenge") ?? undefined;
  if (challenge !== answered) response = await ask(path);
  if (response.status === 404 && absent) return absent;
  if (!response.ok) throw new Error(`status ${response.status}`);
  shown = response.headers.get("Broadsheet-Values") === "shown";
  return response.json();
}

/** Why keys and values are missing, if they are. */
export function accessNote() {
  if (shown) return "";
  if (!sessionStorage.getItem("token")) return "Keys and values are hidden: open the link that has the token.";
  return crypto.subtle
    ? "Keys and values are hidden: the link's token is not this installation's."
    : "Keys and values are hidden: the token works only over HTTPS or on 127.0.0.1.";
}
