import { Component, type ReactNode } from 'react';
import { describeError } from '../../engine/platform/errors.ts';
import type { State } from '../state/state.ts';
import { ErrorMessage } from './text.tsx';

interface Props {
  readonly appState: State;
  readonly children: ReactNode;
}

/** Displays a render error, and retries when `appState` changes, so the user can navigate away from its cause. */
export class ErrorBoundary extends Component<Props, { error?: unknown }> {
  override state: { error?: unknown } = {};

  static getDerivedStateFromError(error: unknown): { error: unknown } {
    return { error };
  }

  override componentDidUpdate({ appState }: Props): void {
    if (this.state.error && appState !== this.props.appState) this.setState({ error: undefined });
  }

  override render(): ReactNode {
    const { appState, children } = this.props;
    return this.state.error ? (
      <ErrorMessage error={describeError(this.state.error)} width={appState.size.columns} />
    ) : (
      children
    );
  }
}
