export const RUNNER_FLAG = {
  runner: {
    value: "NAME,…",
    help: "Where set-up, hooks and checks run: local, or runners in config.toml",
  },
};
