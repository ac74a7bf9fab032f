"use strict";

const MEMORY_SCOPES = ["query:read", "facts:read", "facts:write", "sessions:read", "sessions:write"];
const byId = (id) => document.getElementById(id);
let behindProxy = false;
let userCode = "";

// Paths are relative, so that the page works under a proxy's prefix.
async function call(path, token, body) {
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  const post = body && { method: "POST", body: JSON.stringify(body) };
  const response = await fetch(`v1/auth/${path}`, { headers, cache: "no-store", redirect: "error", ...post })
    .catch(() => { throw new Error("The daemon cannot be reached. Check the connection and try again."); });
  const reply = await response.json().catch(() => null);
  if (response.ok && reply) return reply;
  if (response.status === 401 && token) {
    show("find");
    throw new Error("The token is wrong or has expired. Get a new one with: corecruxctl auth token");
  }
  throw new Error(reply?.detail || reply?.error_description || `The daemon answered ${response.status}.`);
}

// A proxy's token is fetched for each step, since it may expire while the page is open.
async function approverToken() {
  if (behindProxy) return (await call("tailscale/token", "", {})).access_token;
  const token = byId("token").value.trim().replace(/^Bearer\s+/i, "");
  if (!/^[!-~]+$/.test(token)) throw new Error("That is not a token. Get one with: corecruxctl auth token");
  return token;
}

async function signInByProxy() {
  const vouched = await call("whoami");
  if (!vouched.trusted || !vouched.allowlisted) return;
  const identity = await call("me", (await call("tailscale/token", "", {})).access_token);
  if (!identity.scopes.includes("admin:write")) return;
  behindProxy = true;
  byId("token").required = false;
  byId("token-field").hidden = true;
  byId("signed-in").textContent = `Signed in as ${vouched.login}.`;
  byId("signed-in").hidden = false;
}

function show(form) {
  for (const id of ["find", "decide"]) byId(id).hidden = id !== form;
}

function offerTenants(identity) {
  const anyTenant = identity.tenants.includes("*");
  const field = document.createElement(anyTenant ? "input" : "select");
  Object.assign(field, { id: "tenant", required: true, autocapitalize: "none", spellcheck: false });
  if (anyTenant) field.value = identity.tenant_id && identity.tenant_id !== "*" ? identity.tenant_id : "default";
  else field.append(...identity.tenants.map((name) => new Option(name, name, false, name === identity.tenant_id)));
  byId("tenant").replaceWith(field);
}

function scopeChoice(scope) {
  const label = document.createElement("label");
  const box = document.createElement("input");
  Object.assign(box, { type: "checkbox", value: scope, checked: MEMORY_SCOPES.includes(scope) });
  label.textContent = scope;
  label.prepend(box);
  return label;
}

function offerScopes({ scopes }) {
  byId("memory-scopes").replaceChildren(...MEMORY_SCOPES.filter((each) => scopes.includes(each)).map(scopeChoice));
  byId("other-scopes").replaceChildren(...scopes.filter((each) => !MEMORY_SCOPES.includes(each)).map(scopeChoice));
}

async function lookUp() {
  const token = await approverToken();
  const identity = await call("me", token);
  const device = await call("device/lookup", token, { user_code: byId("code").value.trim() });
  userCode = device.user_code;
  byId("shown-code").textContent = device.user_code;
  byId("client-name").textContent = device.client_name;
  byId("address").textContent = device.address;
  byId("expires").textContent = new Date(device.expires_at * 1000).toLocaleTimeString();
  byId("approver").textContent = identity.sub ?? "an admin";
  byId("name").value = "";
  offerTenants(identity);
  offerScopes(identity);
  show("decide");
  // Not a field, where a second press of Enter would approve unread.
  byId("warning").focus();
}

async function approve() {
  const scopes = [...byId("scopes").querySelectorAll(":checked")].map((box) => box.value);
  if (!scopes.length) throw new Error("Choose at least one scope.");
  const done = await decide({ name: byId("name").value.trim() || null, tenant_id: byId("tenant").value.trim(), scopes });
  byId("outcome").textContent =
    `Approved ${done.user_code} as ${done.sub} in tenant ${done.tenant_id}, with ${done.scopes.join(", ")}.`;
}

async function deny() {
  const done = await decide({ deny: true });
  byId("outcome").textContent = `Denied ${done.user_code}. That device gets nothing.`;
}

async function decide(decision) {
  const done = await call("device/approve", await approverToken(), { user_code: userCode, ...decision });
  byId("code").value = "";
  show("find");
  return done;
}

function on(id, kind, step) {
  byId(id).addEventListener(kind, async (event) => {
    event.preventDefault();
    const buttons = document.querySelectorAll("button");
    byId("error").textContent = byId("outcome").textContent = "";
    for (const button of buttons) button.disabled = true;
    try {
      await step();
    } catch (error) {
      byId("error").textContent = error.message;
      byId("error").scrollIntoView({ block: "nearest" });
    } finally {
      for (const button of buttons) button.disabled = false;
    }
  });
}

on("find", "submit", lookUp);
on("decide", "submit", approve);
on("deny", "click", deny);
on("back", "click", () => show("find"));
byId("code").value = (new URLSearchParams(location.search).get("user_code") ?? "").slice(0, 32);
// Without an identity proxy this fails, and the token field stays.
signInByProxy().catch(() => {});
