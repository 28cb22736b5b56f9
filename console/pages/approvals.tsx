import { CircleCheck } from 'lucide-react';
import { ApprovalCards, useApprovals } from '../parts/approval.tsx';
import { PageHeader } from '../parts/page.tsx';
import { Empty, Loaded } from '../parts/states.tsx';

const NOTHING = (
  <Empty title="Nothing waits for you" Icon={CircleCheck}>
    An agent asks here before it pushes a branch, opens a pull request or runs an unlisted command.
  </Empty>
);

export function Approvals() {
  const list = useApprovals();
  return (
    <>
      <PageHeader title="Approvals" lead="An approval covers exactly what is shown here, and nothing else." />
      <Loaded query={list}>
        {({ approvals }) => <ApprovalCards waiting={approvals} ifNone={NOTHING} />}
      </Loaded>
    </>
  );
}
