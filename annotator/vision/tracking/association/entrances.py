"""Where people come and go at a site, learned from where its tracks begin and end.

Nobody appears or vanishes in the middle of a well-seen floor. A track that seems to do so there has a continuation.
"""

import numpy as np
from scipy.spatial import KDTree
from scipy.special import expit

from annotator.vision.tracking.association.tracklets import Tracklets
from calibration.arrays import Floats, Ints

_RADIUS_M = 1.5
# Shorter tracklets come and go anywhere.
_LEAST_S = 1.5
# So near to the recording's start or end, an end says nothing. Tracklets that overlap for longer are two people.
_MARGIN_S = 1.0
# Arrivals and departures for each second that someone spends at an entrance, and the weight of that as a prior.
_ENTRANCE_RATE, _PRIOR_S = 0.2, 2.0
_MOST_LOG_ODDS = 3.0
# An end that a link might explain is no sign of an entrance. The link gets these log odds in advance.
_BENEFIT_OF_DOUBT = 2.0


def against_leaving(tracklets: Tracklets, ends: Ints, log_odds: Floats, span_s: tuple[float, float]) -> Floats:
    """What to add to each link's `log_odds`, because people seldom leave or arrive at the places of its two ends."""
    time, position = tracklets.observations.time, tracklets.paths.state[:, :2]
    left_s, arrived_s = time[tracklets.last], time[tracklets.first]
    lasting = tracklets.length * tracklets.step_s >= _LEAST_S
    judged = lasting[ends].all(axis=1) & (left_s[ends[:, 0]] - arrived_s[ends[:, 1]] < _MARGIN_S)
    if not judged.any():
        return np.zeros(len(ends))

    # Every tracklet's departure, then every arrival.
    events, joined = np.flatnonzero(np.tile(lasting, 2)), ends + np.array([0, len(tracklets)])
    unexplained = np.r_[left_s < span_s[1] - _MARGIN_S, arrived_s > span_s[0] + _MARGIN_S].astype(float)
    np.minimum.at(unexplained, joined, expit(-log_odds - _BENEFIT_OF_DOUBT)[:, None])
    places = position[np.r_[tracklets.last, tracklets.first][events]]
    near = KDTree(places).query_pairs(_RADIUS_M, output_type="ndarray")
    others = np.bincount(near.ravel(), unexplained[events[near[:, ::-1].ravel()]], len(events))
    visits = KDTree(position[lasting[tracklets.number]]).query_ball_point(places, _RADIUS_M, return_length=True)

    against = np.zeros(len(unexplained))
    against[events] = np.log((visits * tracklets.step_s + _PRIOR_S) / (others / _ENTRANCE_RATE + _PRIOR_S))
    return np.asarray(judged * against.clip(0, _MOST_LOG_ODDS)[joined].sum(axis=1))
