FROM node:24.16.0-bookworm-slim AS build
WORKDIR /app
COPY package.json package-lock.json tsconfig.json ./
# On this Node, SQLite's driver comes prebuilt: no install script has to run, and no compiler.
RUN npm ci --ignore-scripts
COPY exporter exporter
COPY docs/runbooks docs/runbooks
# COPY keeps the modes of the clone, which may be readable by its owner alone.
RUN npm run build && npm prune --omit=dev --ignore-scripts && chmod -R a+rX .

FROM node:24.16.0-bookworm-slim
WORKDIR /app
COPY --from=build /app/package.json ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
COPY --from=build /app/docs/runbooks docs/runbooks
COPY --from=build /app/exporter/web/assets exporter/web/assets
# A new volume takes this folder's mode, so that any user can keep the record in it.
RUN mkdir -m 1777 /state
ENV XDG_STATE_HOME=/state CLAUDE_MEM_EXPORTER_CONTAINER=true
USER node
ENTRYPOINT ["node", "/app/dist/exporter/main.js"]
