import type { Vocabulary } from './vocabulary.ts';

export const german: Vocabulary = {
  headings: {
    criteria: 'akzeptanzkriteri*, abnahmekriteri*, anforderungen, fertig wenn, testfälle, szenarien',
    steps: `schritte zur reproduktion, schritte zum reproduzieren, schritte zum nachstellen, reproduktion*, reproduzieren,
      nachstellen, so lässt es sich nachstellen`,
    procedure: 'schritte, vorgehen*',
    expected: 'erwartet, erwartung, erwartetes *, soll, soll zustand, soll verhalten, sollverhalten',
    actual:
      'tatsächlich, tatsächliches *, aktuelles *, beobachtetes *, ergebnis, ist, ist zustand, ist verhalten, istverhalten',
    other:
      'hinweis*, anmerkung*, notizen, hintergrund, kontext, umgebung, nicht im umfang, abgrenzung, anhänge',
  },
  gherkin: {
    scenario: 'szenario, szenariogrundriss',
    given: 'angenommen, gegeben',
    when: 'wenn',
    outcome: 'dann',
    and: 'und, aber',
  },
  types: {
    bug: 'fehler*',
    feature: 'funktion*, verbesserung',
    request: 'anfrage, serviceanfrage, antrag, frage',
  },
  demands: 'soll, sollen, sollte, sollten, muss, müssen, darf',
  circumstances: 'wenn, beim, nach, nachdem, sobald, statt, aber, obwohl, klick*, öffne*',
  changes:
    'hinzufügen, ergänzen, unterstützen, implementieren, einbauen, beheben, anzeigen, erlauben, entfernen, umbenennen',
  errands: `bestellen, kaufen, beschaffen, verlängern, kündigen, buchen, planen, organisieren, vorbereiten, beantragen, genehmigen,
    unterschreiben, verhandeln, abstimmen, klären, einholen, einladen, schreiben, durchführen, einrichten, erneuern,
    schicken, verschicken, informieren, gestalten`,
  software: `schnittstelle*, methode*, funktion, klasse*, feld, felder, wert, werte, datenbank*, abfrage*, seite, schaltfläche*,
    formular*, liste, eingabe*, ausgabe*, klick*, angezeigt, anzeige, export*, sortier*, berechn*, gerundet, speicher*, automatisch,
    fehler*, ausnahme*, absturz, stürzt, falsch*, doppelt*, zweimal, leer*, ungültig*, fehlt, abgelehnt, ignoriert, funktioniert nicht,
    schlägt fehl, liefert`,
  office: `besprechung*, termin, termine, protokoll, schulung*, messe, weihnachtsfeier, sommerfest, reise*, dienstreise*, urlaub*,
    bereitschaft*, rufbereitschaft*, dienstplan*, bewerb*, stellenanzeige*, einarbeitung*, mitarbeite*, kolleg*, werkstudent*,
    betriebsrat*, geschäftsführung, buchhaltung, einkauf, rechnung*, angebot*, kosten, lizenz*, lieferant*, dienstleister*, vertrag*,
    verträge, rechtsabteilung, datenschutz*, richtlinie*, freigabe*, quartal*, jahres*, präsentation*, folien, vertrieb, büro*,
    schreibtisch*, raum, drucker*, zugang, zugänge, zertifikat*, preisliste*, händler*, broschüre*`,
};

export const french: Vocabulary = {
  headings: {
    criteria:
      "critères d'acceptation, critères d'acceptance, critères de validation, critères, exigences, cas de test",
    steps: 'étapes pour reproduire, étapes de reproduction, pour reproduire, comment reproduire',
    procedure: 'étapes',
    expected: 'attendu, résultat* attendu*, comportement attendu',
    actual:
      'obtenu, observé, résultat, résultat* obtenu*, résultat actuel, résultat observé, comportement actuel, comportement observé',
    other: 'remarque*, contexte, environnement, hors périmètre, liens',
  },
  gherkin: {
    scenario: 'scénario, plan du scénario',
    given: 'étant donné*, soit',
    when: 'quand, lorsque',
    outcome: 'alors',
    and: 'et, mais',
  },
  types: {
    bug: 'bogue, anomalie',
    feature: 'récit, fonctionnalité, amélioration, évolution',
    request: 'demande',
  },
  demands: 'doit, doivent, devrait',
  circumstances: 'quand, lorsqu*, après, au lieu, mais, cliqu*',
  changes: 'ajouter, permettre, implémenter, corriger, afficher, supprimer, renommer, en tant que',
  errands: `commander, acheter, renouveler, résilier, réserver, planifier, organiser, préparer, rédiger, recruter, signer, négocier,
    demander, contacter, relancer, choisir`,
  software: `méthode*, fonction*, classe, paramètre*, champ, champs, valeur*, requête*, base de données, bouton*, écran, formulaire*,
    cliqu*, affich*, calcul*, arrondi*, automatique*, renvoie, retourne, erreur*, plante, échoue, faux, vide, deux fois, refusé*,
    ne fonctionne pas`,
  office: `réunion*, atelier*, séminaire*, formation*, déplacement*, congé*, astreinte*, recrutement*, entretien*, stagiaire*, salarié*,
    collègue*, équipe*, comptabilité, facture*, devis, frais, fournisseur*, prestataire*, contrat*, juridique, trimestre*, annuel*,
    présentation*, bureau*, salle*, locaux, ordinateur*, imprimante*, accès à, accès au`,
};

export const spanish: Vocabulary = {
  headings: {
    criteria: 'criterios de aceptación, criterios, requisitos, casos de prueba',
    steps: 'pasos para reproducir*, pasos de reproducción, cómo reproducir*',
    procedure: 'pasos',
    expected: 'esperado, resultado* esperado*, comportamiento esperado',
    actual:
      'obtenido, resultado, resultado actual, resultado obtenido, resultado real, comportamiento actual',
    other: 'nota, notas, contexto, entorno, fuera de alcance, enlaces',
  },
  gherkin: {
    scenario: 'escenario',
    given: 'dado, dada',
    when: 'cuando',
    outcome: 'entonces',
    and: 'y, pero',
  },
  types: {
    bug: 'error, defecto, fallo',
    feature: 'historia, funcionalidad, mejora',
    request: 'solicitud, consulta',
  },
  demands: 'debe, deben, debería',
  circumstances: 'cuando, después, en lugar, en vez, pero, clic, al hacer, al pulsar',
  changes: 'añadir, agregar, permitir, implementar, corregir, mostrar, eliminar, validar',
  errands: `comprar, pedir, renovar, reservar, planificar, organizar, preparar, redactar, contratar, firmar, negociar, solicitar,
    aprobar, revisar, agendar, elegir`,
  software: `método*, función, clase, parámetro*, campo*, valor*, base de datos, botón, pantalla, página*, formulario*, clic, muestra,
    exportar, filtr*, cálculo, calcula*, automátic*, devuelve, excepción, falla, vacío, vacía, duplicad*, dos veces, rechaza*, no funciona`,
  office: `reunión, reuniones, taller, formación, capacitación, viaje*, vacaciones, guardia, guardias, contratación, entrevista*, emplead*,
    compañer*, equipo*, presupuesto*, finanzas, factura*, gastos, licencia*, proveedor*, contrato*, trimestr*, anual*, presentación,
    oficina*, sala, portátil*, impresora*, acceso a, acceso al`,
};

export const portuguese: Vocabulary = {
  headings: {
    criteria: 'critérios de aceitação, critérios de aceite, critérios, casos de teste',
    steps: 'passos para reproduzir, passos para reprodução, como reproduzir',
    procedure: 'passos',
    expected: 'comportamento esperado',
    actual: 'obtido, resultado atual, resultado obtido, comportamento atual',
    other: 'observações, ambiente, fora do escopo',
  },
  gherkin: { scenario: 'cenário', given: 'dado', when: 'quando', outcome: 'então', and: 'mas' },
  types: { bug: 'erro, defeito', feature: 'história, melhoria', request: 'solicitação, dúvida' },
  demands: 'deve, devem, deveria',
  circumstances: 'quando, depois, após, em vez, ao clicar',
  changes: 'adicionar, corrigir, exibir, remover',
  errands: 'planejar, assinar, aprovar, marcar, escrever',
  software:
    'função, banco de dados, botão, tela, formulário*, clicar, exib*, retorna, exceção, erro, falha, errad*, vazio, não funciona',
  office: `reunião, reuniões, treinamento*, viagem, férias, plantão, funcionário*, equipe*, orçamento*, financeiro, nota fiscal,
    licença*, fornecedor*, jurídico, apresentação, escritório*, impressora*, acesso ao`,
};

export const russian: Vocabulary = {
  headings: {
    criteria: 'критерии приёмки, критерии приемки, критерии готовности, критерии, требования',
    steps: 'шаги воспроизведения, шаги для воспроизведения, как воспроизвести',
    procedure: 'шаги',
    expected: 'ожидается, ожидаемый результат, ожидаемое поведение, ор',
    actual: 'результат, фактический результат, фактическое поведение, текущее поведение, фр',
    other: 'примечани*, контекст, окружение, ссылки',
  },
  gherkin: {
    scenario: 'сценарий',
    given: 'дано, допустим',
    when: 'когда',
    outcome: 'тогда, то',
    and: 'и, но',
  },
  types: {
    bug: 'ошибка, баг, дефект',
    feature: 'история, улучшение, доработка',
    request: 'запрос, заявка, вопрос',
  },
  demands: 'должен, должна, должно, должны',
  circumstances: 'когда, если, при, после, вместо, нажа*',
  changes: 'добавить, реализовать, исправить, поддержать, показывать, убрать',
  errands: `купить, закупить, заказать, продлить, оплатить, забронировать, организовать, подготовить, провести, согласовать, подписать,
    нанять, выдать, составить`,
  software: `метод*, функци*, класс*, параметр*, поле, поля, значени*, кнопк*, страниц*, форм*, отобража*, фильтр*, сортиров*, экспорт*,
    расчёт*, расчет*, возвраща*, исключени*, ошибк*, падает, неверн*, пуст*, дважды, не работает`,
  office: `встреч*, совещани*, обучени*, командировк*, отпуск*, дежурств*, собеседовани*, ваканси*, сотрудник*, команд*, бюджет*,
    бухгалтери*, лицензи*, поставщик*, подрядчик*, договор*, юрист*, квартал*, презентаци*, офис*, ноутбук*, принтер*, доступ к`,
};
