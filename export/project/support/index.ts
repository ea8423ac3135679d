export { baseUrl, env, file, now, pause, today } from "./environment";
export { expect } from "./expect";
export { from, seedWith, testWith } from "./fixtures";
export type { Credentials } from "./identity";
export {
  containing,
  detailsOf,
  exactly,
  field,
  fill,
  inColumn,
  path,
  setChecked,
  text,
  upload,
  valueOf,
} from "./locators";
export { anyInteger, anyText, anyTime, ignored, inAnyOrder, like, oneOf, optional } from "./patterns";
export { until } from "./requests";
export { pick, type Symbols } from "./symbols";
