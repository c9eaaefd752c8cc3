// Calls to the server, with this run's token.

// Storage is apart for each port, unlike a cookie, and a link that is opened in a new tab finds it there.
const TOKEN = "token";

/** Takes the token, or a ticket for it, out of the address. */
export async function enter() {
  const given = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!given) return;
  history.replaceState(null, "", location.pathname + location.search);
  const { token } = await call("enter", { method: "POST" }, given);
  if (token !== localStorage.getItem(TOKEN)) sessionStorage.clear(); // of another run on this port
  localStorage.setItem(TOKEN, token);
}

const sources = new WeakMap();

export async function read(path, params = {}, signal = undefined) {
  const source = `${path}?${new URLSearchParams(params)}`;
  const answer = await call(source, { signal });
  sources.set(answer, source);
  return answer;
}

/** Whether what `read` gave would be different now. */
export const isStale = async (answer) => JSON.stringify(await call(sources.get(answer), {})) !== JSON.stringify(answer);

export const send = (path, body) => call(path, { method: "POST", body: JSON.stringify(body) });

async function call(path, options, token = localStorage.getItem(TOKEN)) {
  let response;
  try {
    response = await fetch(`/api/${path}`, { ...options, headers: { Authorization: `Bearer ${token}` } });
  } catch (error) {
    if (error.name === "AbortError") throw error;
    throw new Error("The server does not answer. Run `recover review` again, and open the address that it prints.");
  }
  if (response.ok) return response.json();
  const { error } = await response.json().catch(() => ({}));
  throw new Error(error ?? `The server failed (${response.status}). Its terminal may say why.`, { cause: response.status });
}
