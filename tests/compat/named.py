"""Everything that the original's agent guide, tool guide, memory guide and retrieval guide name, with a call for each.

Calls are made in order, on one daemon. `{fact}`, `{hit}` and the like stand for what an earlier reply gave: the third
item of a call names them, each with a pattern that the reply must match.
"""

FACT = r"(f_[0-9a-f]{32})"
EDGE = {
    "from_kind": "capability",
    "from_id": "cart",
    "edge_kind": "depends_on",
    "to_kind": "capability",
    "to_id": "pay",
}
CART = {"kind": "capability", "id": "cart"}
CAPABILITY = {"name": "Cart", "system": "shop", "maturity": "built", "files": ["src/cart.py"]}
DOCUMENT = {"doc_id": "ops", "chunks": [{"text": "Roll back a deployment with make rollback."}]}
EVENT = {"event_id": "e1", "occurred_at": "2026-01-01T00:00:00Z", "event_type": "built", "payload": "{}"}
HOURS = {"start_micros": "{hour_ago}", "end_micros": "{in_an_hour}"}

ROUTES = [
    ("GET /readyz", None, {"_": "true"}),
    ("GET /metrics", None, {"_": "# TYPE"}),
    ("GET /v1/version", None, {"_": '"self_observe":true'}),
    ("POST /mcp", {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}, {"_": "store_fact"}),
    ("POST /session", {}, {"session": r'"session_id":"([^"]+)'}),
    ("PUT /v1/facts", {"entity": "shop", "key": "port", "value": "8080"}, {"fact": FACT}),
    ("GET /v1/facts?query=port&token_budget=500", None, {"_": "8080"}),
    ("POST /v1/facts/aggregate", {"op": "count", "entity": "shop"}, {"_": '"value":1'}),
    ("PUT /v1/sessions/s1/state", {"title": "Checkout"}, {"_": "s1"}),
    ("GET /v1/sessions/s1/state", None, {"_": "Checkout"}),
    ("POST /v1/sessions/s1/observations", {}, {"_": "warm"}),
    ("GET /v1/sessions/s1/cache", None, {"_": "ttl_seconds_remaining"}),
    ("POST /v1/local/ingest", {"corpus_id": "docs", "documents": [DOCUMENT]}, {"receipt": r"(rcpt_\w+)"}),
    ("POST /v1/query/text-search", {"query": "rollback quantum"}, {"hit": r'"result_id":"([^"]+)'}),
    ("POST /v1/query/text-search/expand", {"result_ids": ["{hit}"]}, {"_": "make rollback"}),
    ("GET /v1/gaps", None, {"_": "quantum"}),
    ("POST /v1/query/time-range", HOURS, {"_": "artifact_id"}),
    ("POST /v1/relations", {"from_id": 1, "to_id": 2, "edge_type": "supports"}, {"_": "supports"}),
    ("POST /v1/relations/expand", {"seed_artifact_ids": [1]}, {"_": '"artifact_id":2'}),
    ("POST /v1/query/graph-expand", {"seed_artifact_ids": [1]}, {"_": '"artifact_id":2'}),
    ("POST /v1/repos", {"repo_id": "shop", "clone_url": "https://git.invalid/shop"}, {"_": "shop"}),
    ("POST /v1/compute/embed", {"texts": ["rollback"]}, {"_": "embeddings"}),
    ("POST /v1/append", {"stream_type": "ci", "stream_id": "main", "events": [EVENT]}, {"_": '"appended":1'}),
    ("GET /v1/replay/exports/receipts/{receipt}", None, {"_": "signature"}),
    ("POST /v1/legal-holds", {"tenant_id": "default", "reason": "audit"}, {"hold": r'"hold_id":"([^"]+)'}),
    ("DELETE /v1/legal-holds/{hold}", None, {"_": "released"}),
    ("POST /v1/admin/actions", {"actionType": "compact-facts", "reason": "tidy"}, {"action": r'"actionId":"([^"]+)'}),
    ("GET /v1/console/infra/summary", None, {"_": "machines"}),
    ("GET /v1/engrams", None, {"_": "prompt_hash"}),
    ("POST /v1/memory/session-init", {}, {"_": "session_procedure"}),
    ("POST /v1/memory/extract", {"text": "We decided to use PostgreSQL."}, {"_": '"written":[1-9]'}),
    ("GET /v1/memory/candidates", None, {"candidate": r'"candidate_id":"([^"]+)'}),
    ("POST /v1/memory/candidates/{candidate}/promote", {}, {"_": FACT}),
    ("POST /v1/bootstrap/pull", {"query": "backup"}, {"_": "__bootstrap__"}),
    ("GET /v1/bootstrap/status", None, {"_": '"seeded":true'}),
    ("GET /v1/ops/facts", None, {"_": "facts"}),
    ("GET /v1/ops/errors", None, {"_": "facts"}),
    ("GET /v1/ops/health", None, {"_": "health"}),
]

TOOLS = [
    ("get_agent_identity", {}, {"_": "scout"}),
    ("cuecrux_session", {}, {"session": r"session_id\W+([0-9a-f]{16,})"}),
    ("sync_status", {}, {"_": "local_only"}),
    ("update_status", {}, {"_": "disabled"}),
    ("get_bootstrap", {"topic": "patterns", "token_budget": 500}, {"_": "query_facts"}),
    ("store_fact", {"entity": "shop", "key": "host", "value": "alpha"}, {"fact": FACT}),
    ("memory_edit", {"fact_id": "{fact}", "new_value": "beta"}, {"fact": f"now {FACT}"}),
    ("memory_pin", {"fact_id": "{fact}"}, {"_": "pinned"}),
    ("query_facts", {"query": "host", "token_budget": 500}, {"_": "beta"}),
    ("memory_view", {}, {"_": "beta"}),
    ("memory_history", {"entity": "shop", "key": "host"}, {"_": "alpha"}),
    ("fact_history", {"entity": "shop", "key": "host"}, {"_": "alpha"}),
    ("list_entities", {}, {"_": "shop"}),
    ("delete_fact", {"fact_id": "{fact}"}, {"_": "deleted"}),
    ("save_session", {"session_id": "s2", "state": {"title": "Payments"}}, {"_": "s2"}),
    ("get_session", {"session_id": "s2"}, {"_": "Payments"}),
    ("list_sessions", {}, {"_": "s2"}),
    ("create_handoff", {"session_id": "s2", "message": "over to you"}, {"package": r"(\{.*\})"}),
    ("accept_handoff", {"package": "{package}"}, {"_": "over to you"}),
    ("query", {"query": "rollback entanglement", "token_budget": 500}, {"_": "make rollback"}),
    ("query_scan", {"query": "rollback"}, {"_": "{hit}"}),
    ("query_expand", {"result_ids": ["{hit}"]}, {"_": "make rollback"}),
    ("get_gaps", {}, {"_": "entanglement"}),
    ("reuse_check", {"description": "roll back a deployment"}, {"_": "reuse-candidate-found"}),
    ("coord_announce", {"session_id": "{session}", "project_id": "shop", "paths": ["src"]}, {"_": "src"}),
    ("punch_in", {"resource": "tree://src"}, {"_": "tree://src"}),
    ("coord_status", {}, {"_": "tree://src"}),
    ("issue_passport", {}, {"_": "passport issued"}),
    (
        "declare_constraint",
        {"constraint_type": "shell_pattern", "assertion": "rm -rf", "severity": "critical"},
        {"_": "declared"},
    ),
    ("check_constraints", {"tool_name": "Bash", "tool_parameters": {"command": "rm -rf /"}}, {"_": "block"}),
    ("session_token_usage", {}, {"_": "calls"}),
    ("engram_resolve", {}, {"_": "engram_manifest"}),
    ("entity_upsert", CART | {"payload": CAPABILITY}, {"_": "cart"}),
    ("entity_upsert", {"kind": "capability", "id": "pay", "payload": CAPABILITY | {"files": []}}, {"_": "pay"}),
    ("entity_get", CART, {"_": "src/cart.py"}),
    ("entity_list", {"kind": "capability"}, {"_": "pay"}),
    ("edge_upsert", EDGE, {"_": "depends_on"}),
    ("edge_get", EDGE, {"_": "depends_on"}),
    ("edge_list", {}, {"_": "depends_on"}),
    ("feature_file_search", {"path": "cart.py"}, {"_": "Cart"}),
    ("feature_coverage_report", {}, {"_": "shop"}),
    ("feature_suggest_next", {}, {"_": "rationale"}),
    ("feature_trigger_audit", {"id": "cart", "status": "audited"}, {"_": "audited"}),
    ("entity_history", CART, {"_": "audited"}),
    ("edge_delete", EDGE, {"_": "deleted"}),
    ("entity_delete", CART, {"_": "deleted"}),
    ("kind_list", {}, {"_": "capability"}),
    ("kind_get", {"kind": "capability"}, {"_": "schema"}),
    ("register_repo", {"repo_id": "blog", "clone_url": "https://git.invalid/blog"}, {"_": "blog"}),
    ("list_repos", {}, {"_": "blog"}),
]

# Each with something that it must print.
COMMANDS = [
    ("start", "Ready"),
    ("login --url {url}", "loopback"),
    ("whoami", "{url}"),
    ("machine list", "loopback"),
    ("hooks install --user", "settings.json"),
    ("hooks status", "SessionStart"),
    ("config push desk", "desk"),
    ("config list", "desk"),
    ("config pull desk --yes", "desk"),
    ("session push s3 --file state.json", "s3"),
    ("session list", "s3"),
    ("session pull s3", "Checkout"),
    ("ingest notes", "1"),
    ("code-health harvest --repo notes --push", "todo"),
    ("verify-store --data-dir {data_dir} --scope recent", "OK"),
    ("logout --url {url}", "{url}"),
]

# A switch, and a call that it opens.
SWITCHES = {
    "CORECRUXD_COORD": "coord_status",
    "CORECRUXD_FEATURE_ENGRAM_MCP": "engram_resolve",
    "CORECRUXD_FEATURE_MEMORY_PANEL": "memory_view",
    "CORECRUXD_FEATURE_REUSE_CHECK": "reuse_check",
    "CORECRUXD_AUTO_CAPTURE": "GET /v1/memory/candidates",
    "CORECRUXD_FEATURE_LEGAL_HOLD": "POST /v1/legal-holds",
    "CORECRUXD_LOCAL_INGEST": "POST /v1/local/ingest",
    "CORECRUXD_QUERY_GRAPH_EXPAND": "POST /v1/query/graph-expand",
}

# These need a set-up of their own, so other tests exercise them.
TESTED_ELSEWHERE = """
    CORECRUXD_AUTH_MODE CORECRUXD_DATA_DIR CORECRUXD_DENSE_MODEL CORECRUXD_DEVICE_GRANT_ENABLED CORECRUXD_EMBEDDING_URL
    CORECRUXD_HTTP_ACCEPT_AGENT_TOKENS CORECRUXD_IDENTITY_HEADER CORECRUXD_REPO_WATCH
    CORECRUXD_TRUSTED_PROXY_CIDRS CORECRUXD_TS_IDENTITY_ENABLED CORECRUXD_TS_TRUSTED_PROXY_CIDRS CRUX_AGENT_PASSPORTS
    CRUX_AGENT_TOKEN CRUX_AGENT_TOKENS CRUX_HOOK_CODE_CONTEXT CRUX_MCP_HANDOFF_SECRET CRUX_MCP_SSE_MAX_SESSIONS
    CRUX_MCP_SSE_MAX_SESSIONS_PER_OWNER CRUX_MCP_URL CRUX_MCP_URLS CRUX_SELF_OBSERVE
    CRUX_TENANT_THROTTLE_EVENTS_PER_SEC CRUX_TENANT_THROTTLE_BYTES_PER_SEC
""".split()  # noqa: SIM905
FLAGS_TESTED_ELSEWHERE = ("--token", "--device", "--no-hooks", "--no-register", "--all")

NOT_HERE = (
    "/console/codegraph",
    "crux login",
    "CORECRUXD_AGENT_PASSPORTS",
    "CORECRUXD_AST_SCAN",
    "CRUX_BUDGET_REVERSIBLE",
)
