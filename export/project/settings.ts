import type { Settings } from "./support/environment";

export const settings: Settings = {
  rpcPath: "/",
  graphqlPath: "/graphql",
  requestTimeout: 30000,
  timeout: 5000,
  retries: 0,
  viewport: { width: 1280, height: 720 },
  locale: "en-US",
  zone: "UTC",
  testId: "data-testid",
};
