# From the repository's root: docker build -f deploy/Dockerfile -t signalbox .
FROM node:22-trixie-slim AS build
WORKDIR /opt/signalbox
COPY . .
RUN npm ci && npm prune --omit=dev --ignore-scripts

FROM node:22-trixie-slim
# tini reaps what git and agents leave behind.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates git openssh-client tini \
    && rm -rf /var/lib/apt/lists/* \
    && install -d -o node -g node -m 700 /var/lib/signalbox
# For a config without nats.url. Debian's stable release has a line that NATS's makers no longer support.
COPY --from=nats:2.15.1-alpine /usr/local/bin/nats-server /usr/local/bin/
COPY --from=build /opt/signalbox/package.json /opt/signalbox/
COPY --from=build /opt/signalbox/node_modules /opt/signalbox/node_modules
COPY --from=build /opt/signalbox/dist /opt/signalbox/dist
# The second link lets an agent's module import signalbox/agent from any folder.
RUN chmod +x /opt/signalbox/dist/cli/main.js \
    && ln -s /opt/signalbox/dist/cli/main.js /usr/local/bin/signalbox \
    && mkdir /node_modules && ln -s /opt/signalbox /node_modules/signalbox

ENV NODE_ENV=production
# Mount signalbox.yaml here. Commands such as "signalbox trace list" then find it.
WORKDIR /etc/signalbox
VOLUME /var/lib/signalbox
USER 1000:1000
EXPOSE 8470 8471
ENTRYPOINT ["tini", "--", "signalbox"]
CMD ["serve"]
