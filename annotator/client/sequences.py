"""A sequence on the server."""

from dataclasses import dataclass, field

from annotator.client.connection import Connection, given, named
from annotator.client.jobs import Job
from annotator.client.labels import Labels


@dataclass(frozen=True)
class Sequence:
    _connection: Connection = field(repr=False)
    id: int
    name: str

    def propose(
        self,
        first: int | None = None,
        last: int | None = None,
        *,
        rate: float | None = None,
        people: int | None = None,
        detect: bool | None = None,
        detections: str | None = None,
        appearance: bool | None = None,
        adapt: bool | None = None,
        method: str | None = None,
        tracker_model: int | None = None,
    ) -> Job:
        """Starts a run. `detections` names an imported set of boxes."""
        form = given(first=first, last=last, rate=rate, people=people, detect=detect, appearance=appearance)
        form |= given(adapt=adapt, method=method, tracker_model=tracker_model)
        if detections is not None:
            sets = self._connection.get(f"sequences/{self.id}/run-options/")["detection_sets"]
            form["detection_set"] = named(detections, {each["name"]: each["id"] for each in sets}, "set of boxes")
        return Job(self._connection, self._connection.send("POST", f"sequences/{self.id}/runs/", form)["id"])

    def labels(self, first: int | None = None, last: int | None = None) -> Labels:
        """Reads them as they are now, by default in all frames."""
        return Labels(self._connection, f"sequences/{self.id}/", first, last)
