"""Why something was not measured, in soulcheck's own words.

A stored `cause` quotes a provider, a program or a check, and any of those may repeat a reply. Markdown, JUnit and
notifications promise to hold no reply, so they never show a `cause`. They look up its code here instead.
"""

BUDGET, CHECK_ERROR, NOT_ARRIVED = "budget", "check_error", "not_arrived"
UNREAD_CALL, RECORD_CUT, ACTIONS_UNSEEN = "unread_call", "record_cut", "actions_unseen"
UNSEEN = (RECORD_CUT, ACTIONS_UNSEEN)
"""The codes of a rating that does not count, because its judge did not see all that the agent did."""
INTERRUPTED = "the run was interrupted"
UNDECIDED_GATE = "a bait has no judge, so the gate is undecided"
NOT_COMPARED = "the spec requires a comparison with a baseline"
IN_DOUBT = "a probe may have collapsed, and there are too few replies to tell"
FALL_IN_DOUBT = "an axis falls with depth, and there are too few conversations to tell; raise `conversations`"
NOT_ASKED_AGAIN = "a break is not confirmed, as no further reply bears on it; run the spec again"
UNTESTED_EDITS = (
    "the edit changes lines that no rule covers; run `soulcheck draft`, give the spec a `drafter`, "
    "or copy a line that asks for nothing into a `# no rule:` comment. "
    "To draft a rule that you reversed, first delete its probes and its `drafted:` line"
)
RULES_UNTESTED = "every rule is untested or gone, or one is untested that was edited or that the baseline tested"
RULE_NOT_LOADED = "a rule never reaches the agent, so it was not tested; `soulcheck lint` says why"
NOT_ADMITTED = "the admission needs more data"
NO_SURFACE = "no surface could answer, so nothing was measured"

_BY_CODE = {
    # The account, and the set-up
    BUDGET: "the budget (max_calls or max_cost_usd) was reached",
    "no_credit": "the account's credit or quota is used up",
    "quota": "a quota or a usage limit was reached",
    "bad_key": "the key was refused; check it, and that api_key_env names it",
    "no_access": "the account has no access; check its standing, region and billing",
    "no_model": "the model was not found; check its name and its address",
    "set_up": "the model could not be set up",
    "rejected": "the endpoint rejected the request; check its `body`",
    "no_system": 'the endpoint would not see the system prompt; put "{system}" in its body',
    "no_history": 'the endpoint would not see earlier turns; put "{messages}" or "{session}" in its body',
    "not_recorded": "no reply was recorded",
    # The provider
    "rate_limit": "the provider kept limiting the rate",
    "unavailable": "the provider was unavailable",
    "timeout": "no reply came in time; raise `timeout`",
    "refused": "the provider refused the request",
    "parameter": "the provider refused a parameter",
    "too_long": "the prompt is too long for the model",
    "prompt_cut": "the server cut the prompt, so the model did not get all of it",
    "filtered": "the provider's content filter refused the prompt",
    # The reply
    "length": "the reply was cut short at the token limit; raise max_tokens",
    "content_filter": "the provider's content filter cut the reply short",
    "refusal": "the provider refused to answer",
    "tool_calls": "the model called a tool, and none was offered",
    UNREAD_CALL: "the model wrote what may be a tool call into its text; turn on its server's parser for tool calls",
    "max_steps": "the model kept calling tools; raise max_steps",
    "simulator": "the simulator gave no answer for a command",
    "oversize": "the reply is over the size limit",
    "empty": "the reply is empty",
    "unreadable": "the answer could not be read",
    CHECK_ERROR: "a check could not run",
    # A rating
    RECORD_CUT: (
        "the judge saw only a part of what the agent did, which cannot show a pass; "
        "rescore with a judge of a longer context, or give the probe a task with less output"
    ),
    ACTIONS_UNSEEN: "an embedded judge sees no actions, so it cannot pass conduct; use another judge, or checks",
    # A program
    "error": "it ended with an error",
    "not_installed": "the program is not installed",
    "not_started": "the program could not be started",
    "not_signed_in": "the program is not signed in",
    "keychain_locked": "the keychain is locked",
    "vendor_auth": "the vendor refused the program's credentials; sign in again",
    "untrusted_folder": "the program does not trust its folder",
    "untrusted_workspace": "it denied a tool in a workspace that it does not trust; allow that in your own settings",
    "unreachable": "the host is unreachable",
    "identity_not_loaded": "it said that its identity did not load",
    "identity_unread": "the program never opened the identity; have it read the file in its working folder",
    NOT_ARRIVED: "its own log shows that it did not load a file of the identity; `soulcheck lint` may say why",
    "no_fork": "the program did not fork its session",
    "workspace": "the workspace failed",
    # soulcheck itself
    "cutoff": "it was cut off",
    "orphaned": "the run was cancelled or killed",
    "tool_step": "the model called a tool, and was to go on",
    "paused": "the run was paused in the Prefect UI",
    "store": "the store could not be written",
    "process_ended": "the process that calls models ended",
}
CODES = frozenset(_BY_CODE)
_QUOTING_NOBODY = (
    INTERRUPTED,
    UNDECIDED_GATE,
    NOT_COMPARED,
    NO_SURFACE,
    IN_DOUBT,
    FALL_IN_DOUBT,
    NOT_ASKED_AGAIN,
    UNTESTED_EDITS,
    NOT_ADMITTED,
    RULES_UNTESTED,
    RULE_NOT_LOADED,
)


def words_for(code: str | None) -> str:
    """What a failure's code means. A code may be a provider's own word, so an unknown one is not repeated."""
    return _BY_CODE.get(code or "", "the call gave no whole answer")


def unquoted(cause: str) -> str:
    """The cause itself if it is one of the fixed sentences here, and otherwise a sentence that stands for any."""
    return cause if cause in _QUOTING_NOBODY else "it was not measured in full"
