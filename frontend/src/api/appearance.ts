import { answer, client, cropAddress, of, ofProject, P, S } from "./client";
import type { components } from "./schema";
import { uploadOne } from "./uploads";

type Schemas = components["schemas"];
export type AppearanceModels = Schemas["AppearanceModels"];
export type AppearanceModel = Schemas["AppearanceModel"];
export type TrainingRequest = Schemas["AppearanceTrainingRequest"];
export type Lookalikes = Schemas["Lookalikes"];
export type Lookalike = Schemas["Lookalike"];
export type CropPlace = Schemas["CropPlace"];
export type MapPoint = Schemas["MapPoint"];

const MAX_NAME = 200;

export const appearance = {
  models: (project: number) => answer(client.GET(`${P}appearance-models/`, ofProject(project))),
  choose: (project: number, model: number | null, base: number) =>
    answer(client.PUT(`${P}appearance-choice/`, { ...ofProject(project), body: { model, base } })),
  remove: (model_id: number, base: number) =>
    answer(client.DELETE("/api/appearance-models/{model_id}/", { params: { path: { model_id }, query: { base } } })),
  train: (sequence: number, body: TrainingRequest) =>
    answer(client.POST(`${S}appearance-trainings/`, { ...of(sequence), body })),
  score: (sequence: number, model: number) =>
    answer(client.POST(`${S}appearance-scores/`, { ...of(sequence), body: { model } })),
  embed: (sequence: number) => answer(client.POST(`${S}embeddings/`, of(sequence))),
  lookalikes: (sequence_id: number, identity: string) =>
    answer(client.GET(`${S}tracks/{identity}/lookalikes/`, { params: { path: { sequence_id, identity } } })),
  map: (sequence: number) => answer(client.GET(`${S}embedding-map/`, of(sequence))),
  drawMap: (sequence: number) => answer(client.POST(`${S}embedding-map/`, of(sequence))),

  async upload(project_id: number, file: File, onProgress: (share: number) => void): Promise<AppearanceModels> {
    const upload = await uploadOne(file, onProgress, (upload, query, body) =>
      client.PUT(`${P}appearance-uploads/{upload}/`, { params: { path: { project_id, upload }, query }, ...body }),
    );
    const body = { upload, name: file.name.slice(0, MAX_NAME) };
    return answer(client.POST(`${P}appearance-models/`, { ...ofProject(project_id), body }));
  },
};

export const weightsAddress = (model: number) => `/api/appearance-models/${model}/weights/`;

export const addressOf = (sequence: number, { camera, frame, ...place }: CropPlace) =>
  cropAddress(sequence, camera, frame, { ...place, length: 0, width: 0, yaw: 0 });
