// A cron that ticks, the site, and PostgreSQL. docs/deploying.md has the same as dashboard steps.
import { defineRailway, postgres, preserve, project, service } from "railway/iac";

// These are set in the dashboard, and applying this file keeps them. List here any other that you set.
const kept = (...names: string[]) => Object.fromEntries(names.map((name) => [name, preserve()]));

// Virginia. Kalshi refuses orders from many countries, and a new service goes to the account's own default.
const region = "us-east4-eqdc4a";

export default defineRailway(() => {
  const database = postgres("Postgres", { region });
  const build = { builder: "DOCKERFILE", dockerfilePath: "Dockerfile" } as const;
  const shared = { DATABASE_URL: database.env.DATABASE_URL };

  const tick = service("tick", {
    build,
    replicas: { [region]: 1 },
    // Five minutes is Railway's shortest. TRADER_DEADLINE, 240 s, ends a stuck tick before the next is due.
    deploy: { cronSchedule: "*/5 * * * *", restartPolicyType: "NEVER" },
    env: {
      ...shared,
      TRADER_ROLE: "tick",
      RAILWAY_DEPLOYMENT_DRAINING_SECONDS: "15",
      ...kept("TRADER_LIVE", "TRADER_BANKROLL", "TRADER_HALT", "TRADER_RESUME", "TRADER_PROTOCOL"),
      ...kept("TRADER_SPORTS", "TRADER_ALERT_URLS", "TRADER_HEARTBEAT_URL"),
      ...kept("KALSHI_ENV", "KALSHI_API_KEY_ID", "KALSHI_PRIVATE_KEY"),
    },
  });

  const site = service("site", {
    build,
    replicas: { [region]: 1 },
    healthcheck: "/healthz",
    env: { ...shared, TRADER_ROLE: "serve" },
  });

  return project("stakebook", { resources: [database, tick, site] });
});
