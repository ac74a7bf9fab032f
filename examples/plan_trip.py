"""Research, delegate under a budget, then keep the best of three endings. The work itself is made up."""

import asyncio
from dataclasses import dataclass

from corecruxctl.flow import Budget, Context, agent


@dataclass
class Itinerary:
    stops: list[str]
    confidence: float


async def search_web(goal: str) -> list[str]:
    return ["harbour", "old town", "cliff path"]


@agent
async def draft_agent(x: Context, places: list[str]) -> list[str]:
    x.spend(tokens=120)
    return await x.step("order", sorted, places)


@agent
async def plan_trip(x: Context, goal: str) -> Itinerary:
    research = await x.step("research", search_web, goal)
    draft = await x.delegate("draft", draft_agent, research).with_budget(Budget(tokens=4000))
    endings = {
        "cheap": lambda: Itinerary(draft[:1], 0.5),
        "fast": lambda: Itinerary(draft, 0.7),
        "safe": lambda: Itinerary([stop for stop in draft if "cliff" not in stop], 0.9),
    }
    best: Itinerary = await x.speculate("finalize", endings).pick_best_by(lambda plan: plan.confidence)
    return best


if __name__ == "__main__":
    print(asyncio.run(plan_trip("a day by the sea")).to_json())
