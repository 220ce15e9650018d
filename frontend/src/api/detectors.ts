/** Finding people without tracking them, and site detectors. */

import { get, post, remove } from "./request";
import type { Schemas } from "./types";

export type SiteDetector = Schemas["SiteDetector"];
type Search = Schemas["SearchRequest"];

export const detectors = {
  estimateSearch: (sequence: number, body: Search) => post(`/api/sequences/${sequence}/search-estimates/`, { body }),
  startSearch: (sequence: number, body: Search) => post(`/api/sequences/${sequence}/searches/`, { body }),
  startTraining: (sequence: number, body: Schemas["RunFramesRequest"]) =>
    post(`/api/sequences/${sequence}/detector-trainings/`, { body }),
  list: (project: number) => get(`/api/projects/${project}/site-detectors/`),
  remove: (model: number) => remove(`/api/site-detectors/${model}/`),
  weightsAddress: (model: number) => `/api/site-detectors/${model}/weights/`,
};
