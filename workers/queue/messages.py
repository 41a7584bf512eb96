"""What travels through the broker, and on which queue."""

from dataclasses import dataclass, replace

from ..settings import Stage


@dataclass(frozen=True)
class Route:
    """A queue. Each model version of each database has its own, so only workers that have it listen."""

    stage: Stage
    model_id: int
    token: str

    @property
    def queue(self) -> str:
        return f"{self.stage}.{self.model_id}.{self.token}"

    @classmethod
    def parse(cls, queue: str) -> "Route | None":
        match queue.split("."):
            case [stage, model_id, token] if stage in list(Stage) and model_id.isdecimal():
                return cls(Stage(stage), int(model_id), token)
        return None

    def to(self, stage: Stage) -> "Route":
        return replace(self, stage=stage)


@dataclass(frozen=True)
class Message:
    """Jobs of one stage that travel together. `id` is the Celery task's id, and fences their results."""

    id: str
    route: Route
    job_ids: list[int]

    @property
    def task(self) -> str:
        return task_name(self.route.stage)

    @property
    def arguments(self) -> tuple[int, list[int]]:
        return self.route.model_id, self.job_ids


def task_name(stage: Stage) -> str:
    return f"dropleaf.{stage}"
