import { cropAddress } from "./client";
import { get, post, put, remove } from "./request";
import type { Schemas } from "./types";
import { uploadOne } from "./uploads";

export type AppearanceModels = Schemas["AppearanceModels"];
export type AppearanceModel = Schemas["AppearanceModel"];
export type TrainingRequest = Schemas["AppearanceTrainingRequest"];
export type Lookalikes = Schemas["Lookalikes"];
export type Lookalike = Schemas["Lookalike"];
export type CropPlace = Schemas["CropPlace"];
export type MapPoint = Schemas["MapPoint"];

const MAX_NAME = 200;

export const appearance = {
  models: (project: number) => get(`/api/projects/${project}/appearance-models/`),
  choose: (project: number, model: number | null, base: number) =>
    put(`/api/projects/${project}/appearance-choice/`, { body: { model, base } }),
  remove: (model: number, base: number) => remove(`/api/appearance-models/${model}/`, { query: { base } }),
  train: (sequence: number, body: TrainingRequest) =>
    post(`/api/sequences/${sequence}/appearance-trainings/`, { body }),
  score: (sequence: number, model: number) =>
    post(`/api/sequences/${sequence}/appearance-scores/`, { body: { model } }),
  embed: (sequence: number) => post(`/api/sequences/${sequence}/embeddings/`),
  lookalikes: (sequence: number, identity: string) => get(`/api/sequences/${sequence}/tracks/${identity}/lookalikes/`),
  map: (sequence: number) => get(`/api/sequences/${sequence}/embedding-map/`),
  drawMap: (sequence: number) => post(`/api/sequences/${sequence}/embedding-map/`),

  async upload(project: number, file: File, onProgress: (share: number) => void): Promise<AppearanceModels> {
    const upload = await uploadOne(`/api/projects/${project}/appearance-uploads/`, file, onProgress);
    const body = { upload, name: file.name.slice(0, MAX_NAME) };
    return post(`/api/projects/${project}/appearance-models/`, { body });
  },
};

export const weightsAddress = (model: number) => `/api/appearance-models/${model}/weights/`;

export const addressOf = (sequence: number, { camera, frame, ...place }: CropPlace) =>
  cropAddress(sequence, camera, frame, { ...place, length: 0, width: 0, yaw: 0 });
