# From the checkout's root: docker build -f deploy/Dockerfile -t tickhall .

# The full image has a compiler, for a platform on which some library has no wheel.
FROM python:3.14-bookworm AS build
WORKDIR /src
COPY . .
RUN python -m venv --without-pip /opt/tickhall \
    && python -m pip --python /opt/tickhall/bin/python install --no-cache-dir -c constraints.txt .

FROM python:3.14-slim-bookworm
COPY --from=build /opt/tickhall /opt/tickhall
RUN install -d -o 10001 -g 10001 -m 0700 /data
ENV PATH=/opt/tickhall/bin:$PATH TICKHALL_HOST=0.0.0.0 TICKHALL_DATA_DIR=/data
# By number, so that Kubernetes can tell that it is not root.
USER 10001:10001
VOLUME /data
EXPOSE 8080 5050/udp 5051/udp
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s \
    CMD ["python", "-I", "-S", "-c", "import http.client, os, sys; server = http.client.HTTPConnection('127.0.0.1', int(os.getenv('TICKHALL_PORT') or 8080)); server.request('GET', '/healthz'); sys.exit(server.getresponse().status != 200)"]
ENTRYPOINT ["tickhall"]
CMD ["serve"]
