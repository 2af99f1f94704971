"""What a player's recent opponents have done since they met.

A filter that moves a player by the gain k on a result would have moved it k·d further, had it known that the
opponent was better by d. The correction is the sum of k·d over the last few opponents, where d is how far the
opponent's own results have moved it since. Each later match, of gain k′, scales k by 1 - k′.
"""

from typing import Any

from olframe_auto.compiled import compiled

OPPONENTS = 12
_SETTLED = 0.5  # the share of d that is forgotten at each match, which adds the correction to the skills

# ``climb`` is the sum of the player's steps, and ``met_at`` an opponent's climb when they met.
ITEM = {
    "climb": "f4",
    "opponents": ("u4", OPPONENTS),
    "gains": ("f4", OPPONENTS),
    "met_at": ("f4", OPPONENTS),
}


@compiled
def correction(items: Any, player: Any) -> float:
    total = 0.0
    for at in range(min(player.games, OPPONENTS)):
        total += player.gains[at] * (items[player.opponents[at]].climb - player.met_at[at])
    return total


@compiled
def last_met(player: Any, opponent: int) -> bool:
    return player.games > 0 and player.opponents[(player.games - 1) % OPPONENTS] == opponent


@compiled
def meet(items: Any, player: Any, opponent: int, gain: float, share: float) -> None:
    """Note a match that ``player.games`` does not yet count. The opponent is this ``share`` of those met."""
    for at in range(min(player.games, OPPONENTS)):
        player.gains[at] *= 1 - gain
        player.met_at[at] += _SETTLED * (items[player.opponents[at]].climb - player.met_at[at])
    at = player.games % OPPONENTS
    player.opponents[at], player.gains[at], player.met_at[at] = opponent, share * gain, items[opponent].climb
