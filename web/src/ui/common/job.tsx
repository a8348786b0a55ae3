// A request that belongs to one part of the screen, and is not kept in history.
import type { Inputs } from "preact/hooks";
import { useEffect, useRef, useState } from "preact/hooks";
import { type Failure, failureOf } from "../../state/status";
import { language, t } from "../../text/language";
import { StatusLine } from "./Badge";
import { Button } from "./Button";

type Work<T> = (stop: AbortSignal) => Promise<T>;

export interface Job<T> {
  running: boolean;
  value?: T;
  failure?: Failure;
  /** Takes the place of any work that is under way. */
  start(work: Work<T>): void;
  again(): void;
  stop(): void;
}

export function useJob<T>(): Job<T> {
  const [state, setState] = useState<Pick<Job<T>, "running" | "value" | "failure">>({
    running: false,
  });
  const latest = useRef<{ work: Work<T>; controller: AbortController } | null>(null);

  const start = (work: Work<T>) => {
    latest.current?.controller.abort();
    const own = { work, controller: new AbortController() };
    latest.current = own;
    setState({ running: true });
    void work(own.controller.signal)
      .then(
        (value) => ({ value }),
        (error) => ({ failure: failureOf(error) }),
      )
      .then((outcome) => latest.current === own && setState({ running: false, ...outcome }));
  };
  const stop = () => latest.current?.controller.abort();
  useEffect(() => stop, []);
  return { ...state, start, stop, again: () => latest.current && start(latest.current.work) };
}

/** A job that starts by itself, and again whenever the language or one of `inputs` changes. */
export function useLoad<T>(work: Work<T>, inputs: Inputs): Job<T> {
  const job = useJob<T>();
  useEffect(() => job.start(work), [language.value, ...inputs]);
  return job;
}

/** Nothing, unless the job is under way or has failed. */
export function JobStatus<T>({
  job,
  doing,
  stoppable,
}: {
  job: Job<T>;
  doing: string;
  stoppable?: boolean;
}) {
  if (job.running) {
    return (
      <StatusLine status="running" words={doing}>
        {stoppable && (
          <Button icon="stop" onClick={job.stop}>
            {t("Stop")}
          </Button>
        )}
      </StatusLine>
    );
  }
  if (!job.failure) return null;
  return (
    <StatusLine status={job.failure.status} text={job.failure.error}>
      {job.failure.status !== "error" && (
        <Button icon="retry" onClick={job.again}>
          {t("Retry")}
        </Button>
      )}
    </StatusLine>
  );
}
