import { Plus } from "lucide-preact";
import { account } from "../../api/team";
import { Button, Form } from "../../ui/controls";
import { Failure } from "../../ui/Failure";
import { useAction } from "../../ui/use-action";
import { useKeptForm } from "../../ui/use-kept-form";

export function NewProject() {
  const { failure, submit } = useAction();
  const kept = useKeptForm("new project");
  const make = submit(async (field) => location.assign(`/projects/${(await account.makeProject(field("name"))).id}/`));
  return (
    <Form class="line team-new-project" onSubmit={make} {...kept}>
      <input
        name="name"
        aria-label="Name of a new project"
        placeholder="Another project's name"
        maxLength={100}
        required
      />
      <Button>
        <Plus /> New project
      </Button>
      <Failure error={failure} />
    </Form>
  );
}
