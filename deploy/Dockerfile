# From the repository's root: docker build -f deploy/Dockerfile -t dropleaf .
FROM python:3.11-slim AS build
# With a C compiler, the install compiles every model's kernels, for any processor of this architecture.
RUN apt-get update && apt-get install --yes --no-install-recommends gcc libc6-dev
COPY . /source
RUN python -m venv /opt/dropleaf && /opt/dropleaf/bin/pip install --no-cache-dir /source

FROM python:3.11-slim
RUN useradd --uid 10001 --create-home dropleaf
COPY --from=build /opt/dropleaf /opt/dropleaf
ENV PATH=/opt/dropleaf/bin:$PATH \
    OPENBLAS_NUM_THREADS=1
USER 10001
WORKDIR /home/dropleaf
# Fails if the kernels were not compiled, since every container would then wait for them.
RUN python -c "import dropleaf.compress.numeric._prebuilt" \
    && python -c "import dropleaf; dropleaf.compress_text('The ferry, which was late, left. Nobody minded.')"
ENTRYPOINT ["dropleaf"]
CMD ["worker"]
